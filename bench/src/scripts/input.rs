//! The scripts' inputs, which are the same in each run: a server's log, orders, and rules to build.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::Result;

pub const RULES: usize = 1000;

/// A number below `limit` that looks random, and is the same in each run.
fn pick(index: usize, salt: u64, limit: usize) -> usize {
    let mixed = (index as u64 * 8 + salt + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize % limit
}

fn request(index: usize) -> String {
    let (host, day, second) = (pick(index, 0, 250), 1 + index / 30_000 % 28, index % 60);
    let page = pick(index, 1, 70) * pick(index, 2, 70);
    let status = [200, 200, 200, 200, 200, 304, 404, 500][pick(index, 3, 8)];
    let size = pick(index, 4, 90_000);
    format!(
        "192.0.2.{host} - - [{day:02}/May/2024:10:15:{second:02} +0000] \
         \"GET /articles/{page}?from=list HTTP/1.1\" {status} {size} \"https://example.com/\" \
         \"Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101\""
    )
}

fn order(index: usize) -> String {
    let item = |place: usize| {
        let [sku, quantity, cents] = [(0, 9000), (1, 12), (2, 20_000)]
            .map(|(salt, limit)| 1 + pick(index * 5 + place, salt, limit));
        let kilos = cents as f64 / 1e3;
        format!(
            r#"{{"sku": "P-{sku}", "quantity": {quantity}, "cents": {cents}, "kilos": {kilos}}}"#
        )
    };
    let items = Vec::from_iter((0..=pick(index, 3, 5)).map(item)).join(", ");
    let (paid, number) = (pick(index, 4, 5) > 0, pick(index, 5, 50_000));
    let name = ["Corner Shop", "Café Müller", "Harbour Office"][number % 3];
    let customer = format!(r#"{{"name": "{name} {number}", "email": "c{number}@example.com"}}"#);
    let note = ["null", r#""Ring twice.\nAsk for the \"back door\".""#][pick(index, 6, 2)];
    format!(
        r#"{{"id": {index}, "paid": {paid}, "customer": {customer}, "items": [{items}], "note": {note}}}"#
    )
}

/// Writes the input that a name calls for. A `.json` file is one array.
pub fn generate(path: &Path, megabytes: usize) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    let line = if extension == "log" { request } else { order };
    let [open, between, close] = match extension == "json" {
        true => ["[", ",\n", "]\n"],
        false => ["", "\n", "\n"],
    };
    let (mut file, mut size) = (BufWriter::new(File::create(path)?), 0);
    for index in 0.. {
        let text = [if index == 0 { open } else { between }, &line(index)].concat();
        file.write_all(text.as_bytes())?;
        size += text.len();
        if size >= megabytes * 1_000_000 {
            break;
        }
    }
    Ok(file
        .write_all(close.as_bytes())
        .and_then(|()| file.flush())?)
}

/// Leaves a folder in which every rule has yet to run.
pub fn prepare_build(folder: &Path) -> Result<()> {
    _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder)?;
    fs::write(folder.join("source"), "text")?;
    let names = Vec::from_iter((1..RULES).map(|index| format!("part{index}")));
    let rule = |name: &str, needs: &[String]| {
        format!(r#"{{"target": {name:?}, "needs": {needs:?}, "run": ["cp", "source", {name:?}]}}"#)
    };
    let parts = names.iter().map(|name| rule(name, &["source".into()]));
    let rules = Vec::from_iter([rule("all", &names)].into_iter().chain(parts));
    Ok(fs::write(
        folder.join("build.json"),
        format!("[{}]", rules.join(",\n")),
    )?)
}
