//! Builds libraries that print the symbol of each call, and tell a release as the real ones do.

use std::collections::BTreeSet;
use std::path::Path;

use crate::c;
use crate::stages::PROJECT;
use ctk_codegen::model::Release;
use ctk_codegen::project::manifest::{ReleaseProbe, VersionProbe};

use super::view::View;

/// Puts a library of `release` that exports `symbols` into `folder`, under its real name. `view`
/// has the library's own version.
pub fn build(folder: &Path, view: &View, release: Release, symbols: &BTreeSet<&str>) {
    let load = &PROJECT.manifest.libraries[&view.located.library].load;
    let (major, minor) = (i32::from(release.major), i32::from(release.minor));
    let mut source = String::from(
        "#include <stdio.h>\n\
         static long say(const char *name) { dprintf(1, \"%s\\n\", name); return 0; }\n",
    );
    // These are the same in many releases, and so are compiled apart.
    let mut plain = source.clone();
    let teller = match (&load.release, &load.version) {
        (Some(ReleaseProbe::Pair(name)), _) => {
            Some((name, format!("if (a) *a = {major}, *b = {minor};")))
        }
        (Some(ReleaseProbe::Number(name)), _) => {
            Some((name, format!("if (a) *a = {};", 1000 * major + 10 * minor)))
        }
        (Some(ReleaseProbe::OwnNumber { function, first }), _) => {
            Some((function, format!("if (a) *a = {};", first[&release.major] + 10 * minor)))
        }
        (Some(ReleaseProbe::Banner(text)), _) => {
            source += &format!("const char banner[] = \"{text}{major}.{minor}, V0\";\n");
            None
        }
        (None, Some(VersionProbe::Property(name))) => {
            let macros = load.version_macros.as_ref().unwrap().join(", ");
            let (object, _) =
                view.compiler.compile(&format!("short own[] = {{ {macros} }};\n"), None);
            let numbers = object
                .bytes("own")
                .as_chunks()
                .0
                .iter()
                .map(|it| format!("{},", i16::from_le_bytes(*it)));
            Some((
                name,
                format!("if (b) *b = (int[]){{ {} }}[(int)(long)a];", String::from_iter(numbers)),
            ))
        }
        (None, _) => None,
    };
    // Several modules may share one file, and only one of them declares what tells its version.
    let shared = teller.as_ref().filter(|_| load.release.is_none()).map(|it| it.0.as_str());
    let symbols = BTreeSet::from_iter(symbols.iter().copied().chain(shared));
    for symbol in &symbols {
        match teller.as_ref().filter(|(name, _)| name == symbol) {
            Some((_, body)) => {
                source +=
                    &format!("long {symbol}(int *a, int *b) {{ {body} return say(__func__); }}\n")
            }
            None => plain += &format!("long {symbol}(void) {{ return say(__func__); }}\n"),
        }
    }
    // The driver of an older major has the same name.
    let names = load.linux.get(&release.major).or(load.linux.values().next()).unwrap();
    let file = folder.join(&view.located.library).join(&names[0]);
    c::library_of(&source, file, &[c::object_of(&plain).to_str().unwrap()]);
}
