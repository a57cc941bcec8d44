//! Tests how the output of `prettyplease` is reflowed.

use ctk_codegen::bindings::render::layout::compact;

#[test]
fn lists_are_joined_where_they_fit_and_filled_where_not() {
    let (a, b) = ("a".repeat(50), "b".repeat(50));
    let printed = format!(
        "pub fn f(\n    x: u8,\n    y: u8,\n) -> R {{\n    call!(\n        f({a}, x\n        \
         .0, &mut\n        {b}) => {b}\n    )\n}}\n"
    );
    let expected = format!(
        "pub fn f(x: u8, y: u8) -> R {{\n    call!(\n        f({a}, x.0,\n        \
         &mut {b})\n        => {b}\n    )\n}}\n"
    );
    let mut text = String::new();
    compact(&mut text, &printed);
    assert_eq!(text, expected);
}
