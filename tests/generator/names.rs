//! Tests how C names become Rust identifiers.

use ctk_codegen::rust::names::{NameAllocator, identifier, unique};

#[test]
fn every_name_becomes_an_identifier() {
    assert_eq!(identifier("type"), "type_");
    assert_eq!(identifier("ptr"), "ptr");
    assert_eq!(identifier("a$b"), "a_u24_b");
    assert_eq!(unique("in", |name| name == "in_"), "in__");
}

#[test]
fn a_valid_name_is_kept_unless_an_earlier_release_used_it_for_a_renamed_item() {
    let mut allocator =
        NameAllocator::with(["Result", "Result_", "in", "a$", "a_u24_"], &["Result"]);
    allocator.add(["in", "in_", "Result_"], |_| false);
    let renamed = ["Result", "Result_", "in", "in_", "a$", "a_u24_"]
        .map(|name| allocator.rust_names.of(name));
    assert_eq!(renamed, ["Result__", "Result_", "in_", "in__", "a_u24__", "a_u24_"]);
}
