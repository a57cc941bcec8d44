//! Calls every function of a module in fake libraries, and judges which symbol each call reached.
//!
//! A fake exports what gcc links from its release's headers, and gcc's debug information says
//! whether a function is the same there. The loader's table has no part in what is expected.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::package::Package;
use crate::stages::PROJECT;
use crate::{host, output, scratch};
use ctk_codegen::model::Release;
use rayon::prelude::*;

use super::agreement::Agreement;
use super::view::{Function, View};
use super::{Subject, fakes};

/// For each module of a subject, a program that calls all of its functions.
pub struct Callers<'a> {
    name: &'a str,
    modules: BTreeMap<Release, (Vec<View<'a>>, PathBuf)>,
}

/// How calls ended.
#[derive(Debug, Default)]
pub struct Tally {
    pub own: usize,
    /// Each as `function -> symbol`.
    pub fell_back: BTreeSet<String>,
    /// The functions that were not called although their symbol is exported.
    pub refused: BTreeSet<String>,
    pub calls: usize,
    pub failures: Vec<String>,
}

struct Call<'a> {
    view: &'a View<'a>,
    function: &'a Function,
    is_per_thread: bool,
    /// The module's own.
    symbol: &'a str,
}

impl<'a> Callers<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let views = by_release(subject);
        let libraries = Vec::from_iter(views.values().flatten().map(|it| &it.located.library));
        let package = Package::with_extras(&subject.name, &subject.folder, &libraries);
        let module = |release: &Release| release.minor_release().module();
        for (release, views) in &views {
            package.program(&module(release), &program(&module(release), views));
        }
        let built = views.into_iter().map(|(it, views)| (it, (views, package.build(&module(&it)))));
        Self { name: &subject.name, modules: built.collect() }
    }

    /// Each module meets the libraries of each module's release, and of each release of `others`.
    pub fn meet(&self, others: &[&Subject]) -> Tally {
        let others = Vec::from_iter(others.iter().flat_map(|it| by_release(it)));
        let own = self.modules.iter().map(|(release, (views, _))| (release, views));
        let mut tally = Tally::default();
        for (&release, theirs) in own.chain(others.iter().map(|(release, views)| (release, views)))
        {
            let folder = self.folder(&release.to_string());
            let build = |view| fakes::build(&folder, view, release, &linked(view));
            theirs.par_iter().for_each(build);
            for (module, (ours, program)) in &self.modules {
                let mut libraries = BTreeMap::new();
                for view in theirs {
                    let library = &view.located.library;
                    let ours = ours.iter().find(|it| it.located.library == *library);
                    let crosses = PROJECT.manifest.libraries[library].load.own_major_only.is_none();
                    let loaded = ours.filter(|_| crosses || module.major == release.major);
                    libraries.extend(
                        loaded.map(|ours| {
                            (library, (view, linked(view), Agreement::new(ours, view)))
                        }),
                    );
                }
                for (call, reached) in calls(ours).zip(run(program, &folder)) {
                    let library = libraries.get_mut(&call.view.located.library);
                    let is_exported = library.as_ref().is_some_and(|it| it.1.contains(call.symbol));
                    let expected =
                        library.and_then(|(view, _, agreement)| call.expected(view, agreement));
                    tally.count(&call, &reached, is_exported);
                    if reached.as_deref() != expected {
                        let path = call.path(&module.minor_release().module());
                        tally
                            .failures
                            .push(format!("{path} on {release}: {reached:?}, not {expected:?}"));
                    }
                }
            }
        }
        tally
    }

    /// Each module meets libraries that export all of its symbols, and tell one of `releases`.
    /// Only the driver's libraries are built for another major than the module's.
    pub fn meet_own_symbols(&self, releases: &[Release]) -> Tally {
        let mut tally = Tally::default();
        for (module, (views, program)) in &self.modules {
            for &release in releases {
                let folder = self.folder(&format!("{module}-as-{release}"));
                let loads = |view: &View| {
                    release.major == module.major
                        || PROJECT.manifest.libraries[&view.located.library].load.system
                };
                views.par_iter().filter(|view| loads(view)).for_each(|view| {
                    let symbols = calls(std::slice::from_ref(view)).map(|call| call.symbol);
                    fakes::build(&folder, view, release, &symbols.collect());
                });
                let all = calls(views).zip(run(program, &folder));
                all.filter(|(call, _)| loads(call.view))
                    .for_each(|(call, reached)| tally.count(&call, &reached, true));
            }
        }
        tally
    }

    fn folder(&self, name: &str) -> PathBuf {
        let folder = scratch("fakes").join(format!("{}-{name}", self.name));
        let _ = std::fs::remove_dir_all(&folder);
        folder
    }
}

impl Tally {
    fn count(&mut self, call: &Call, reached: &Option<String>, is_exported: bool) {
        let name = &call.function.name;
        self.calls += 1;
        match reached {
            Some(symbol) if symbol == call.symbol => self.own += 1,
            Some(symbol) => self.fell_back.extend([format!("{name} -> {symbol}")]),
            None => self.refused.extend(is_exported.then(|| name.clone())),
        }
    }

    #[track_caller]
    pub fn assert_sound(&self) -> &Self {
        let shown = self.failures[..self.failures.len().min(60)].join("\n");
        assert!(self.failures.is_empty(), "{} failures:\n{shown}", self.failures.len());
        let Self { calls, own, fell_back, refused, .. } = self;
        println!(
            "{calls} calls, {own} to their own symbol; {} fallbacks; {} functions refused",
            fell_back.len(),
            refused.len()
        );
        self
    }
}

impl Call<'_> {
    fn path(&self, module: &str) -> String {
        let mode = if self.is_per_thread { "per_thread::" } else { "" };
        format!("{module}::{}::{mode}{}", self.view.located.library, self.function.name)
    }

    /// The symbol that the call must reach in a library with the headers of `theirs`.
    fn expected<'t>(&self, theirs: &'t View, agreement: &mut Agreement) -> Option<&'t str> {
        let exports =
            theirs.functions.iter().flat_map(|it| symbols(it).map(move |symbol| (it, symbol)));
        let own = exports.filter(|(_, symbol)| *symbol == self.symbol).take(1);
        let namesake = theirs.functions.iter().find(|it| it.name == self.function.name);
        let other = namesake.and_then(|it| match self.symbol == self.function.symbol {
            true => Some((it, &*it.linked)),
            // Without a symbol of its own, the null stream would be the legacy one.
            false => {
                Some((it, it.per_thread_symbol.as_deref().filter(|symbol| *symbol != it.symbol)?))
            }
        });
        own.chain(other).find(|(it, _)| agreement.functions(self.function, it)).map(|it| it.1)
    }
}

fn by_release(subject: &Subject) -> BTreeMap<Release, Vec<View<'_>>> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (release, view) in subject.views(host()).collect::<Vec<_>>() {
        all.entry(release).or_default().push(view);
    }
    assert_eq!(all.len(), subject.releases.len());
    all
}

fn symbols(function: &Function) -> impl Iterator<Item = &str> {
    [&function.linked].into_iter().chain(&function.per_thread_symbol).map(String::as_str)
}

fn linked<'a>(view: &'a View) -> BTreeSet<&'a str> {
    view.functions.iter().flat_map(symbols).collect()
}

fn calls<'a>(views: &'a [View<'a>]) -> impl Iterator<Item = Call<'a>> {
    let functions = views.iter().flat_map(|view| view.functions.iter().map(move |it| (view, it)));
    functions.flat_map(|(view, function)| {
        let modes =
            [&function.symbol].into_iter().chain(&function.per_thread_symbol).zip([false, true]);
        modes.map(move |(symbol, is_per_thread)| Call { view, function, is_per_thread, symbol })
    })
}

/// Makes every call twice, since the loader asks a library for its version on the way to the first.
fn program(module: &str, views: &[View]) -> String {
    let mut text = String::from(
        "#![allow(deprecated)]\nuse std::mem::zeroed;\n\
         fn main() {\n\
         for _ in 0..2 { println!(\"round\"); PARTS.iter().for_each(|it| it()) }\n println!(\"call\") }\n\
         fn mark() { println!(\"call\") }\nstatic PARTS: &[fn()] = &[\n",
    );
    // rustc is slow on a very long function.
    for part in Vec::from_iter(calls(views)).chunks(40) {
        text += "|| unsafe {\n";
        for call in part {
            let arguments = "zeroed(),".repeat(call.function.params.len());
            writeln!(text, "mark(); let _ = ctk_bindings::{}({arguments});", call.path(module))
                .unwrap();
        }
        text += "},\n";
    }
    text + "];\n"
}

/// The symbol that each call reached, if any.
fn run(program: &Path, folder: &Path) -> Vec<Option<String>> {
    let variable = |name: &String| (format!("CTK_{}_PATH", name.to_uppercase()), folder.join(name));
    let variables = PROJECT.manifest.libraries.keys().map(variable);
    let printed = output(Command::new(program).env_clear().envs(variables));
    let (_, second_round) = printed.rsplit_once("round\ncall\n").unwrap();
    let each = second_round.strip_suffix("call\n").unwrap().split("call\n");
    each.map(|it| Some(it.trim_end().to_owned()).filter(|it| !it.is_empty())).collect()
}
