//! Tests which blocks behind `#ifdef __cplusplus` the C parser gets to see.

use ctk_codegen::bindings::parse::cpp::patched;

#[test]
fn a_block_of_prototypes_is_enabled_in_place() {
    let text = "# ifdef __cplusplus /* why */\r\nint f(half *x);\r\n#endif\r\n";
    let expected = "#if 1               /* why */\r\nint f(half *x);\r\n#endif\r\n";
    assert_eq!(patched(text, &["half"]), expected);
}

#[test]
fn other_blocks_stay_disabled() {
    for block in [
        "extern \"C\" {\n#endif",
        "inline int f(half x) { return 0; }\n#endif",
        "int f(half_life x);\n#endif",
        "int f(half *x);\n#else\nint f(short *x);\n#endif",
        "int f(half *x);",
    ] {
        let text = format!("#if defined(__cplusplus)\n{block}\n");
        assert_eq!(patched(&text, &["half"]), text);
    }
}
