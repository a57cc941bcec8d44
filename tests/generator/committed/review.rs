//! Judges the "To decide" list by the built-in annotations, which were written without it.

use std::collections::HashSet;

use ctk_codegen::model::{Api, TargetSet};
use ctk_codegen::project::annotations::{AnnotationSet, Annotations};
use ctk_codegen::reports::diff::Diff;
use ctk_codegen::reports::review::questions;
use ctk_testkit::stages::{COMMITTED, annotations_of};

fn names(api: &Api) -> HashSet<&str> {
    let values = api.items.keys().flat_map(|it| api.enum_values(it).into_keys());
    values.chain(api.items.keys().map(String::as_str)).collect()
}

#[test]
fn it_names_the_entries_that_each_release_brought() {
    let (mut named, mut missed) = (0, Vec::new());
    for (old, new) in COMMITTED.iter().zip(&COMMITTED[1..]) {
        let diff = Diff::new(old, new, TargetSet::ALL, &AnnotationSet::new());
        for (before, api) in new.apis.iter().filter_map(|it| Some((old.api(&it.library)?, it))) {
            let asked = questions(&diff, api, &Annotations::default());
            let added = &names(api) - &names(before);
            let Annotations { counters, handles, flags, .. } = annotations_of(&api.library);
            for (table, entries) in
                [("[counters", counters), ("[handles", handles), ("[flags", flags)]
            {
                let line = asked.iter().find(|line| line.starts_with(table));
                for name in entries.into_keys().filter(|it| added.contains(&**it)) {
                    match line.is_some_and(|line| line.split([' ', ',']).any(|it| it == name)) {
                        true => named += 1,
                        false => missed.push(name),
                    }
                }
            }
        }
    }
    println!("named {named}, missed {missed:?}");
    assert!(named >= 45 && named >= 5 * missed.len());
}
