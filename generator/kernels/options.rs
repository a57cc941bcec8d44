//! Validates `-D` and the NVRTC options after `--`, and selects the options that clang needs too.

use anyhow::{Result, bail, ensure};

/// The options that clang needs too: NVRTC's long name, NVRTC's short name, and clang's name.
const SHARED: [(&str, &str, &str); 3] =
    [("--define-macro", "-D", "-D"), ("--undefine-macro", "-U", "-U"), ("--std", "-std", "-std=")];

/// The options that are refused: the long name, the short name, and what to do instead.
const REFUSED: [(&str, &str, &str); 3] = [
    ("--include-path", "-I", "give -I before the `--`, so that the output includes the headers"),
    ("--gpu-architecture", "-arch", "use --arch before the `--`"),
    ("--pre-include", "-include", "put an `#include` in the source"),
];

/// The options that make NVRTC write the full path of each source file into the cubin or PTX.
const WITH_PATHS: [&str; 4] = ["--device-debug", "-G", "--generate-line-info", "-lineinfo"];

pub struct CompilerOptions {
    pub all: Vec<String>,
    pub for_clang: Vec<String>,
}

impl CompilerOptions {
    pub fn new(defines: &[String], others: &[String]) -> Result<Self> {
        let defines = defines.iter().map(|define| format!("-D{define}"));
        let all = Vec::from_iter(defines.chain(others.iter().cloned()));
        let mut for_clang = Vec::new();
        for option in &all {
            let value = |long: &str, short: &str| {
                let rest = option.strip_prefix(long).or_else(|| option.strip_prefix(short))?;
                Some(rest.strip_prefix('=').unwrap_or(rest))
            };
            if let Some((.., advice)) = REFUSED.iter().find(|it| value(it.0, it.1).is_some()) {
                bail!("NVRTC cannot be given `{option}` here; {advice}");
            }
            for (long, short, clangs) in SHARED {
                let Some(value) = value(long, short) else { continue };
                ensure!(
                    value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'),
                    "`{option}` lacks a macro name or C++ standard; write the option and its \
                     value as one argument, such as `-DN=4` or `-std=c++20`"
                );
                ensure!(
                    !["c++03", "c++11", "c++14"].contains(&value),
                    "the static assertions in the launcher file need C++17; leave out `{option}`"
                );
                for_clang.push(format!("{clangs}{value}"));
            }
        }
        Ok(Self { all, for_clang })
    }

    /// Fails if an option would make the embedded cubins differ from one machine to the next.
    pub fn check_for_embedding(&self) -> Result<()> {
        match self.all.iter().find(|it| WITH_PATHS.contains(&it.as_str())) {
            Some(option) => bail!(
                "`{option}` would put this machine's paths into the output; to debug or profile, \
                 leave out --arch, or build the image with nvcc"
            ),
            None => Ok(()),
        }
    }
}
