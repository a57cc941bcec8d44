//! Checks how made-up releases get `typed` and `Destroy` from the annotations.

use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, Rendered, read_annotations, snapshot_text, store};

const FACTS: &str = "enum cudaError_t size=4\nenum cudaError_t::cudaSuccess = 0\n\
    enum E size=4\nenum E::A = 0\nenum E::B = 1\nhandle H tag=H_st\n\
    function set(h: H, key: E, value: *const c_void) -> cudaError_t\nfunction end(h: H) -> cudaError_t\n\
    function get(type: E, out: *mut c_void) -> cudaError_t\n";
const NOTES: &str = "format = 1\nstatus.type = 'cudaError_t'\n\
    attribute_functions.set = { key = 'key', set = 'value' }\n";

/// The crate of 13.0 and 13.1, of which the latter has one more attribute.
fn render(notes: &str) -> anyhow::Result<Rendered> {
    let newest = format!("{FACTS}enum E::NEW = 2");
    let releases = [("12.8.0", FACTS), ("12.9.0", FACTS), ("13.0.0", FACTS), ("13.1.0", &newest)];
    let texts = releases.map(|(release, facts)| {
        (release, snapshot_text("runtime", release, "linux-x86_64", facts))
    });
    let notes = read_annotations("runtime", &format!("{NOTES}{notes}"));
    let case = Inputs { history: store("runtime", texts), ..Inputs::new(notes) };
    case.render(&[case.release("13.0.0"), case.release("13.1.0")])
}

fn file(rendered: &Rendered, path: &str) -> String {
    String::from_iter(rendered.bindings[path].split_whitespace())
}

#[test]
fn a_new_attribute_is_listed_as_left_to_write_and_gets_no_key() {
    let rendered = render("attributes = { A = 'u32', B = 'none' }").unwrap();
    assert_has(&rendered.warnings.join("\n"), &["`typed` lacks NEW, whose", "[attributes]"]);
    assert!(!rendered.bindings.contains_key("src/v13_1/runtime/typed.rs"));
    let typed = file(&rendered, "src/v13_0/runtime/typed.rs");
    assert_has(&typed, &["Unconfirmed", "constA:Key<runtime::E,u32>"]);
    assert!(!typed.contains("constB"));
}

#[test]
fn a_type_that_differs_between_releases_is_refused_by_the_others_libraries() {
    let notes = "attributes = { A = { type = 'u64', before = { '12.9.0' = 'i8', '13.1.0' = 'u32' } }, B = 'H', NEW = 'f32' }\n\
        confirmed_attributes = { 'Measured.' = ['B'] }";
    let rendered = render(notes).unwrap();
    let old = file(&rendered, "src/v13_0/runtime/typed.rs");
    assert_has(
        &old,
        &[
            "Key<runtime::E,u32>",
            "changed(&[12],&[12,9])",
            "changed(&[13,1],&[14])",
            "///Measured.pubconstB",
        ],
    );
    let new = file(&rendered, "src/v13_1/runtime/typed.rs");
    assert_has(
        &new,
        &["v13_0::runtime::typed::{set,B}", "Key<runtime::E,u64>", "&[13],&[13,1]", "constNEW"],
    );
}

#[test]
fn a_parameter_that_is_a_rust_keyword_is_named_as_in_the_header() {
    let rendered = render("attribute_functions.get = { key = 'type', get = 'out' }").unwrap();
    assert_has(&file(&rendered, "src/v13_0/runtime/typed.rs"), &["type_:Key<runtime::E"]);
}

#[test]
fn a_wrong_entry_is_named_with_its_fault() {
    for (notes, parts) in [
        ("attributes.A = 'Absent'", ["`A`", "no type `Absent`"]),
        ("attributes.A = '[u32]'", ["`A`", "needs a function with a `size`"]),
        ("attribute_functions.end = { key = 'h', get = 'out' }", ["`end`", "no parameter `out`"]),
        ("destructors.E = 'end'", ["`end` for `E`", "must be a handle"]),
    ] {
        assert_has(&format!("{:#}", render(notes).err().unwrap()), &parts);
    }
}

#[test]
fn a_handle_that_releases_share_gets_one_implementation() {
    let rendered = render("destructors.H = 'end'").unwrap();
    let files = rendered.bindings.keys().filter(|path| path.ends_with("destructors.rs"));
    assert_eq!(Vec::from_iter(files), ["src/v13_0/runtime/destructors.rs"]);
}
