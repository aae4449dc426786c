//! Small images that share pages.

use mclosure_jit::{CodeSpace, Error, Image, Options, compile, ir};

use crate::harness::call;

fn link(space: &mut CodeSpace, body: &str) -> Result<Image, Error> {
    let text = format!("@f = function() -> i32 {{\nentry:\n{body}\n}}\n");
    let options = Options::for_memory();
    space.link(&compile(&ir::parse(&text).unwrap(), &options)?, |_| None)
}

#[test]
fn images_are_packed_and_outlive_their_neighbours() {
    let mut space = CodeSpace::default();
    let images: Vec<Image> = (0..700)
        .map(|n| link(&mut space, &format!("return {n}")).unwrap())
        .collect();
    let [first, second] = [0, 1].map(|n| images[n].address("f").unwrap().addr());
    assert!(second - first <= 512);
    assert!(link(&mut space, "tail_call @nowhere_to_be_found()").is_err());
    drop(space);
    for (n, image) in (0..).zip(images) {
        assert_eq!(call(&image, "f"), n);
    }
}

#[test]
fn an_image_with_variables_can_write_them() {
    let body = "store @v, 5\n%x: i32 = load @v\nreturn %x\n}\n@v = data size 4 align 4\n@g = function() {\nentry:\nreturn";
    assert_eq!(
        call(&link(&mut CodeSpace::default(), body).unwrap(), "f"),
        5
    );
}
