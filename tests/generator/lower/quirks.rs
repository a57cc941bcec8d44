//! Checks what `[resized_builds]`, `[ids]` and `[per_thread_flags]` put into the crate.

use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, read_annotations, snapshot_text, store};

/// All the code and pages of the last release's module, without spaces.
fn module(notes: &str, releases: &[(&str, String)]) -> String {
    let text = |it, facts| snapshot_text("nvml", it, "linux-x86_64", facts);
    let texts = releases.iter().map(|(it, facts)| (*it, text(it, facts)));
    let notes = read_annotations("nvml", &format!("format = 1\n{notes}"));
    let case = Inputs { history: store("nvml", texts), ..Inputs::new(notes) };
    let all = case.render(&[case.release(releases.last().unwrap().0)]).unwrap().bindings;
    let own = all.iter().filter(|(path, _)| path.contains("/nvml"));
    own.flat_map(|(_, text)| text.split_whitespace()).collect()
}

fn facts(size: u64, constants: &[&str]) -> String {
    let constants = String::from_iter(constants.iter().map(|it| format!("constant ID_{it}\n")));
    format!(
        "{constants}function f(s: *mut S)\nfunction g(n: c_int)\n\
         struct S size={size} align=4\nstruct S.id: [c_uint; {}] offset=0",
        size / 4
    )
}

#[test]
fn only_a_module_with_another_size_than_the_builds_avoids_them() {
    let notes = "[resized_builds.S]\nreason = 'x'\nsize = 8\ntold_by = 'tell'\n\
                 versions = ['5..5.10.1']\ninstead.f = 'f_old'";
    let rule = r#"symbol!(f,"13.0",resized_build([5,0,0],[5,10,1],"tell","f_old"));"#;
    assert_has(&module(notes, &[("13.0.0", facts(4, &[]))]), &[rule, r#"symbol!(g,"13.0");"#]);
    assert!(!module(notes, &[("13.0.0", facts(8, &[]))]).contains("resized_build"));
}

#[test]
fn an_id_is_translated_where_it_has_another_number_and_refused_where_that_is_anothers() {
    let notes = "counters.ID_END = 'x'\nids.'ID_*' = { reason = 'x', type = 'S', field = 'id' }\n\
                 roles.'f(s: *mut S)' = { s = 'in_out?' }";
    let facts = |ids| facts(4, ids).replace("[c_uint; 1]", "c_uint");
    let text = module(
        notes,
        &[
            ("12.0.0", facts(&["KEPT = 0", "END = 1"])),
            ("12.4.0", facts(&["KEPT = 0", "MOVED = 1", "OLD_NAME = 3", "END = 4"])),
            ("13.0.0", facts(&["KEPT = 0", "NEW = 1", "MOVED = 2", "NEW_NAME = 3", "END = 5"])),
        ],
    );
    assert_has(&text, &[r#"renumber!(f,"ID_*",s[1usize].id,writes=true);"#]);
    let oldest = r#"renumbered([],[12,4],numbering!("ID_*","",ID_MOVED=2))"#;
    let next = r#"renumbered([12,4],[13,0],numbering!("ID_*","",ID_NEW=1,ID_MOVED=2->1))"#;
    assert_has(&text, &[&format!("{oldest},{next});")]);
    assert_has(&text, &["**Renumbered**betweenCUDAreleases:1in12.4,2in13.0.", "constID_MOVED"]);
    assert_eq!(text.matches("**Renumbered**").count(), 1);
}
