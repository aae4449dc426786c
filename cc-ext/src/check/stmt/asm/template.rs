//! Reads the template of an extended `asm`.

use mclosure_jit::Target;

pub(super) enum Piece<'t> {
    /// As the IR's templates have it.
    Text(&'t str),
    /// A modifier, and a number or a bracketed name.
    Operand(Option<char>, &'t str),
}

/// The error is a message.
pub(super) fn pieces(target: Target, mut text: &str) -> Result<Vec<Piece<'_>>, String> {
    // On x86-64 `{AT&T|Intel}` gives the text in each syntax.
    let special = match target {
        Target::X86_64 => &['%', '{', '|', '}'][..],
        Target::Aarch64 => &['%'],
    };
    let mut pieces = Vec::new();
    // Inside braces, the number of pieces that there were at the first `|`.
    let mut dialects: Option<Option<usize>> = None;
    while let Some(at) = text.find(special) {
        pieces.push(Piece::Text(&text[..at]));
        let (mark, rest) = text[at..].split_at(1);
        text = rest;
        match (mark, &mut dialects) {
            ("%", _) => pieces.push(escape(&mut text)?),
            ("{", None) => dialects = Some(None),
            ("{", Some(_)) => return Err("the dialects in 'asm' are nested".into()),
            ("|", Some(kept)) => _ = kept.get_or_insert(pieces.len()),
            ("}", Some(kept)) => {
                pieces.truncate(kept.unwrap_or(usize::MAX));
                dialects = None;
            }
            _ => pieces.push(Piece::Text(mark)),
        }
    }
    pieces.push(Piece::Text(text));
    match dialects {
        None => Ok(pieces),
        Some(_) => Err("a '{' in 'asm' is not closed; write '%{' for the character".into()),
    }
}

/// Takes what follows a `%`.
fn escape<'t>(text: &mut &'t str) -> Result<Piece<'t>, String> {
    let literal = match text.chars().next() {
        Some('%') => Some("%%"),
        Some('=') => Some("%="),
        Some('{' | '|' | '}' | ';') => Some(&text[..1]),
        _ => None,
    };
    if let Some(literal) = literal {
        *text = &text[1..];
        return Ok(Piece::Text(literal));
    }
    let modifier = text.chars().next().filter(char::is_ascii_alphabetic);
    let rest = &text[usize::from(modifier.is_some())..];
    let length = match rest.starts_with('[') {
        true => rest.find(']').map_or(0, |end| end + 1),
        false => rest.bytes().take_while(u8::is_ascii_digit).count(),
    };
    if length == 0 {
        let word: String = text
            .chars()
            .take_while(char::is_ascii_alphanumeric)
            .collect();
        return Err(format!(
            "'%{word}' in 'asm' names no operand; write '%%' for a percent sign"
        ));
    }
    *text = &rest[length..];
    Ok(Piece::Operand(modifier, &rest[..length]))
}

/// Whether the text has nothing but comments, and so needs no assembler.
pub(super) fn is_blank(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    lines.all(|line| line.is_empty() || line.starts_with('#') || line.starts_with("//"))
}
