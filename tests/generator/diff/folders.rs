//! Tests `codegen diff` on folders of headers, whose comments may hold anything.

use std::fs;
use std::path::Path;

use ctk_codegen::bindings::parse::find_comment;
use ctk_codegen::model::{Item, Target};
use ctk_testkit::Said;
use ctk_testkit::stages::{parse_folder, select};
use tempfile::TempDir;

use super::run_in;

const HOSTILE: &str = "a | b <script>alert(1)</script> {{ x }} \"# [a](b) ``` \x1b[31m end";

fn header(comment: &str, rest: &str) -> String {
    format!(
        "typedef enum {{\n\
         NVRTC_SUCCESS = 0, /**< Fine. */\n\
         /** {comment} */\n\
         NVRTC_ERROR_ODD\n\
         }} nvrtcResult;\n{rest}\n"
    )
}

fn folders() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let old = header("Plain words.", "#define LABEL \"plain\"");
    let new = header(HOSTILE, "#define LABEL \"`|<b>\\n\"\nint added(void);");
    for (folder, text) in [("old", old), ("né<w>", new)] {
        fs::create_dir(root.path().join(folder)).unwrap();
        fs::write(root.path().join(folder).join("nvrtc.h"), text).unwrap();
    }
    root
}

fn diff(root: &Path, rest: &str) -> Said {
    run_in(root, &format!("diff old né<w> {rest}"))
}

#[test]
fn only_the_terminal_quotes_a_reworded_comment_by_default() {
    let root = folders();
    diff(root.path(), "--format text").prints("Plain words");
    for format in ["markdown", "json", "notes", "accept", "notes --text header"] {
        let output = diff(root.path(), &format!("--format {format}")).output();
        assert!(!output.contains("Plain words") && !output.contains("alert"), "{output}");
    }
    let changes = diff(root.path(), "--format json --text header").changes();
    let names: Vec<_> = changes.iter().map(|change| &change["name"]).collect();
    assert_eq!(names, ["NVRTC_ERROR_ODD", "LABEL", "added"]);
    assert_eq!(changes[0]["old_comment"], "Plain words.");
    assert!(changes[0]["new_comment"].as_str().unwrap().contains("{{ x }} \"#"));
    assert_eq!(changes[1]["new"], "`|<b>\n");
    let own = diff(root.path(), "--text own").output();
    assert!(own.contains("comment reworded") && !own.contains("Plain words"), "{own}");
}

#[test]
fn hostile_text_stays_text_in_markdown() {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    let markdown = diff(folders().path(), "--format markdown --text header").output();
    let mut text = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::Html(html) | Event::InlineHtml(html) => assert_eq!(&*html, "<br>"),
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => panic!("{markdown}"),
            _ => {}
        }
    }
    for kept in
        ["né<w>", "a | b <script>alert(1)</script> {{ x }}", "[a](b)", " end", r#""`|<b>\n""#]
    {
        assert!(text.contains(kept), "{kept} is not in {markdown}");
    }
    assert!(!markdown.contains('\x1b'));
}

#[test]
fn a_folder_compares_with_a_release() {
    let root = folders();
    let forth = run_in(root.path(), "diff 13.3 old --lib nvrtc --format json").changes();
    assert!(
        forth.iter().any(|it| it["name"] == "nvrtcCompileProgram" && it["change"] == "removed")
    );
    assert_eq!(run_in(root.path(), "diff 13.3 --cuda-home old --format json").changes(), forth);
    assert_eq!(run_in(root.path(), "diff old 13.3 --format json").changes().len(), forth.len());
}

#[test]
fn a_comment_is_recalled_by_its_fingerprint_alone() {
    let root = folders();
    let [old, new] = ["old", "né<w>"].map(|name| root.path().join(name));
    let toolkit = parse_folder(&old, Some("13.3"), select(&["nvrtc"], &[Target::LinuxX64]));
    let Some(Item::Enum(status)) = toolkit.apis[0].get("nvrtcResult", Target::LinuxX64) else {
        panic!()
    };
    for code in &status.enumerators {
        let recalled = find_comment(&old, &code.name, code.fingerprint.unwrap());
        assert_eq!(recalled.as_deref(), toolkit.comment("nvrtc", &code.name));
    }
    let odd = &status.enumerators[1];
    assert_eq!(find_comment(&new, &odd.name, odd.fingerprint.unwrap()), None);
}
