//! Checks that a comment stays text, whatever markup it holds.

use std::process::Command;

use ctk_testkit::output;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use super::{doxygen, judge};

#[test]
fn markup_of_other_languages_stays_text() {
    for (text, expected) in [
        ("a */ b", "a \\*/ b"),
        ("a \"# {{ x }} {% y %}", "a \"# {{ x }} {% y %}"),
        ("a | b", "a \\| b"),
        ("<script>alert(1)</script>", "&lt;script>alert(1)&lt;/script>"),
        ("<a href=\"javascript:x\">a</a> <img src=x>", "a &lt;img src=x>"),
        ("a ``` b", "a \\`\\`\\` b"),
        ("![a](b) [^c] [d]: e", "!\\[a\\](b) \\[^c\\] \\[d\\]: e"),
        ("> a\n\n# b\n\n~~~", "\\> a\n\n\\# b\n\n\\~\\~\\~"),
        ("a\rb\u{202e}c\0d\u{2028}e", "a bcd e"),
    ] {
        assert_eq!(doxygen::markdown(text, &|_| None), expected);
        judge::everything(text);
    }
}

#[test]
fn repeating_a_construct_overflows_neither_the_stack_nor_the_output() {
    for piece in pieces() {
        let text = piece.repeat(20_000 / piece.len());
        assert!(doxygen::markdown(&text, &|_| None).len() < 40 * text.len(), "{piece:?}");
        assert!(doxygen::prose(&text).len() < 40 * text.len(), "{piece:?}");
    }
}

#[test]
fn the_judge_refuses_what_the_tools_would() {
    for bad in
        ["a[i]", "<b>", "see http://example.org", "a\n\n    b", "```\na\n```", "- a\nb", "a\rb"]
    {
        assert!(std::panic::catch_unwind(|| judge::markdown(bad)).is_err(), "{bad:?}");
    }
}

/// The tools themselves judge here, in case they know a rule that `judge` does not.
#[test]
fn rustdoc_and_clippy_accept_any_mix_of_markup() {
    let mut runner = TestRunner::deterministic();
    let mixes = prop::collection::vec(prop::sample::select(pieces()), 1..40);
    let mut source = String::from("pub struct Linked;\nimpl Linked {\n");
    for number in 0..1000 {
        let comment = mixes.new_tree(&mut runner).unwrap().current().concat();
        let link = |name: &str| name.starts_with("lib").then(|| "crate::Linked".to_owned());
        for (kind, docs) in
            [("M", doxygen::markdown(&comment, &link)), ("E", doxygen::escape(&comment))]
        {
            source.extend(docs.lines().map(|line| format!("/// {line}\n")));
            source += &format!("pub const {kind}{number}: u8 = 0;\n");
        }
    }
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("mixes.rs"), source + "}").unwrap();
    let run = |tool: &str, args: &[&str]| {
        let mut command = Command::new(tool);
        command.args(["--edition=2024", "-Dwarnings"]).args(args);
        output(command.arg(dir.path().join("mixes.rs")))
    };
    let out = format!("--out-dir={}", dir.path().display());
    run("rustdoc", &[&out]);
    run("clippy-driver", &["--crate-type=lib", "--emit=metadata", &out]);
    assert!(run("rustdoc", &["--test", "--test-args=--list"]).contains("0 tests"));
}

/// The fuzzer's dictionary: a quoted piece on each line, with bytes as `\xNN`.
fn pieces() -> Vec<String> {
    let decode = |line: &str| {
        let (mut bytes, mut rest) = (Vec::new(), &line.as_bytes()[1..line.len() - 1]);
        while !rest.is_empty() {
            let (byte, width) = match rest {
                [b'\\', b'x', ..] => {
                    (u8::from_str_radix(str::from_utf8(&rest[2..4]).unwrap(), 16).unwrap(), 4)
                }
                [b'\\', byte, ..] => (*byte, 2),
                _ => (rest[0], 1),
            };
            bytes.push(byte);
            rest = &rest[width..];
        }
        String::from_utf8(bytes).unwrap()
    };
    include_str!("pieces.dict").lines().map(decode).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_mix_of_markup_is_safe(parts in prop::collection::vec(prop::sample::select(pieces()), 0..40)) {
        judge::everything(&parts.concat());
    }

    #[test]
    fn any_text_is_safe(chars in prop::collection::vec(any::<char>(), 0..40)) {
        judge::everything(&String::from_iter(chars));
    }

    #[test]
    fn rewrapping_does_not_change_prose(words in prop::collection::vec(("[a-z]{1,6}[.,]?", any::<bool>()), 1..30)) {
        let flat: Vec<_> = words.iter().map(|(word, _)| word.as_str()).collect();
        let wrapped: String =
            words.iter().map(|(word, wraps)| format!("{}{word}", if *wraps { "\n * " } else { " " })).collect();
        prop_assert_eq!(doxygen::prose(&format!("/**{wrapped} */")), flat.join(" "));
    }
}
