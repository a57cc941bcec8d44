//! Checks that the committed snapshots bind whatever cudarc's `sys` modules do, so that a program
//! can switch. The few names that they lack are in `absent.toml`, each with its reason.

mod source;

use std::collections::{BTreeMap, BTreeSet};

use ctk_codegen::model::{Item, Target};
use ctk_testkit::release;
use ctk_testkit::stages::{PROJECT, committed};
use wildmatch::WildMatch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Function,
    Type,
    EnumValue,
    Constant,
}

type Name = (Kind, String);

/// cudarc's bindings are made on Linux x86-64. Each of its modules repeats the types that it
/// shares with others, so a name counts in whichever library we have it.
fn ours() -> BTreeSet<Name> {
    let libraries: Vec<&str> = PROJECT.manifest.libraries.keys().map(String::as_str).collect();
    let toolkit = committed(release("13.3.0"), &libraries);
    let mut names = BTreeSet::new();
    let mut add = |kind, name: &str| _ = names.insert((kind, name.to_owned()));
    for (name, item) in toolkit.apis.iter().flat_map(|api| api.on(Target::LinuxX64)) {
        match item {
            Item::Function(it) => it.symbols().chain([name]).for_each(|it| add(Kind::Function, it)),
            Item::Constant(_) => add(Kind::Constant, name),
            Item::Enum(it) => it.enumerators.iter().for_each(|it| add(Kind::EnumValue, &it.name)),
            _ => {}
        }
        if item.is_type() {
            item.tag().into_iter().chain([name]).for_each(|it| add(Kind::Type, it));
        }
    }
    names
}

#[test]
fn what_cudarc_binds_is_ours_or_has_a_reason() {
    let reasons: BTreeMap<String, Vec<String>> =
        toml::from_str(include_str!("absent.toml")).unwrap();
    let patterns: Vec<_> = reasons.values().flatten().map(|it| WildMatch::new(it)).collect();
    let mut unused: BTreeSet<_> = reasons.values().flatten().cloned().collect();
    let ours = ours();
    let modules = source::modules();
    assert_eq!(modules.len(), 16, "cudarc's `sys` modules");

    let mut unexplained = Vec::new();
    for (module, names) in &modules {
        let binds = |(kind, _): &Name| *kind == Kind::Function;
        assert!(names.intersection(&ours).any(binds), "no function of {module} is in common");
        for (kind, name) in names.difference(&ours) {
            match patterns.iter().find(|pattern| pattern.matches(name)) {
                Some(pattern) => _ = unused.remove(&pattern.to_string()),
                None => unexplained.push(format!("{module}: {kind:?} {name}")),
            }
        }
    }
    assert!(unexplained.is_empty(), "bind these, or add them to absent.toml: {unexplained:#?}");
    assert!(unused.is_empty(), "remove these from absent.toml: {unused:#?}");

    let theirs: BTreeSet<_> = modules.into_iter().flat_map(|(_, names)| names).collect();
    for kind in [Kind::Function, Kind::Type, Kind::EnumValue, Kind::Constant] {
        let (bound, listed): (Vec<_>, Vec<_>) =
            theirs.iter().filter(|it| it.0 == kind).partition(|it| ours.contains(it));
        println!("{kind:?}: {} are ours, {} have a reason", bound.len(), listed.len());
    }
    for (reason, patterns) in &reasons {
        let fits = |name| patterns.iter().any(|it| WildMatch::new(it).matches(name));
        println!("{:4} {reason}", theirs.difference(&ours).filter(|it| fits(&it.1)).count());
    }
}
