//! Validates `-D` and the compiler's options after `--`, and selects those that clang needs too.

use anyhow::{Result, bail, ensure};

/// The options that clang needs too: the long name, the short name, and clang's name.
const SHARED: [(&str, &str, &str); 3] =
    [("--define-macro", "-D", "-D"), ("--undefine-macro", "-U", "-U"), ("--std", "-std", "-std=")];

/// The options that are refused: how their names start, and what to do instead.
#[rustfmt::skip]
const REFUSED: [(&[&str], &str); 4] = [
    (
        &["--include-path", "-I", "--system-include", "-isystem"],
        "give -I before the `--`, so that the output records the headers",
    ),
    (
        &["--gpu-architecture", "-arch", "--generate-code", "-gencode", "--gpu-code", "-code"],
        "use --arch before the `--`",
    ),
    (&["--pre-include", "-include"], "put an `#include` in the source"),
    (&["--options-file", "-optf"], "give its options after the `--`"),
];

/// nvcc's options that choose its output. A project's build has them, and here they must go.
#[rustfmt::skip]
const OUTPUTS: [&str; 14] = [
    "-c", "--compile", "-dc", "--device-c", "-ptx", "--ptx", "-cubin", "--cubin", "-fatbin",
    "--fatbin", "-lib", "--lib", "-o", "--output-file",
];

const OLD_STANDARDS: [&str; 3] = ["c++03", "c++11", "c++14"];

/// The options that make a compiler write the full path of each source file into the cubin or PTX.
const WITH_PATHS: [&str; 4] = ["--device-debug", "-G", "--generate-line-info", "-lineinfo"];

pub struct CompilerOptions {
    pub all: Vec<String>,
    pub for_clang: Vec<String>,
}

impl CompilerOptions {
    pub fn for_nvrtc(defines: &[String], others: &[String]) -> Result<Self> {
        let defines = defines.iter().map(|define| format!("-D{define}"));
        let all = Vec::from_iter(defines.chain(others.iter().cloned()));
        if let Some(option) = all.iter().find(|option| is_old_standard(option)) {
            bail!("the static assertions in the launcher file need C++17; leave out `{option}`");
        }
        Self::new(all)
    }

    pub fn for_nvcc(defines: &[String], others: &[String]) -> Result<Self> {
        // nvcc splits an option's value at commas.
        let mut all =
            Vec::from_iter(defines.iter().map(|it| format!("-D{}", it.replace(',', "\\,"))));
        let mut others = others.iter();
        while let Some(option) = others.next() {
            ensure!(
                !OUTPUTS.contains(&option.as_str()),
                "codegen chooses what nvcc writes; leave out `{option}`"
            );
            // nvcc also takes a value as an argument of its own.
            let is_bare = SHARED.iter().any(|(long, short, _)| option == long || option == short);
            let value = is_bare.then(|| others.next()).flatten();
            all.push(value.map_or_else(|| option.clone(), |value| format!("{option}={value}")));
        }
        if let Some(option) = all.iter().find(|option| option.contains(['$', '`'])) {
            bail!("nvcc would let a shell expand `{option}`; put the definition in a header");
        }
        let mut options = Self::new(all)?;
        // The preprocessor has applied the macros before clang reads the source.
        options.for_clang.retain(|option| option.starts_with("-std") && !is_old_standard(option));
        Ok(options)
    }

    fn new(all: Vec<String>) -> Result<Self> {
        let mut for_clang = Vec::new();
        for option in &all {
            let is_refused = |names: &[&str]| names.iter().any(|name| option.starts_with(name));
            if let Some((_, advice)) = REFUSED.iter().find(|(names, _)| is_refused(names)) {
                bail!("the compiler cannot be given `{option}` here; {advice}");
            }
            for (long, short, clangs) in SHARED {
                let rest = option.strip_prefix(long).or_else(|| option.strip_prefix(short));
                let Some(value) = rest.map(|it| it.strip_prefix('=').unwrap_or(it)) else {
                    continue;
                };
                ensure!(
                    value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'),
                    "`{option}` lacks a macro name or C++ standard; write the option and its \
                     value as one argument, such as `-DN=4` or `-std=c++20`"
                );
                for_clang.push(format!("{clangs}{value}"));
            }
        }
        Ok(Self { all, for_clang })
    }

    /// The options for compiling our static assertions, which need C++17.
    pub fn for_checks(&self) -> Vec<String> {
        self.all.iter().filter(|option| !is_old_standard(option)).cloned().collect()
    }

    /// Fails if an option would make the embedded cubins differ from one machine to the next.
    pub fn check_for_embedding(&self) -> Result<()> {
        match self.all.iter().find(|it| WITH_PATHS.contains(&it.as_str())) {
            Some(option) => bail!(
                "`{option}` would put this machine's paths into the output; to debug or profile, \
                 leave out --arch"
            ),
            None => Ok(()),
        }
    }
}

fn is_old_standard(option: &str) -> bool {
    let value = option.trim_start_matches('-').strip_prefix("std=");
    value.is_some_and(|value| OLD_STANDARDS.contains(&value))
}
