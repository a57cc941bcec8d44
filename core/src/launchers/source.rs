//! Compiles the source that a launcher file includes.

use super::entry::stale;
use crate::{Compiler, Device, ErrorKind, Module, Result};

/// The file name that the assertions have in NVRTC's messages.
const CHECKS: &str = "the Rust launchers";

/// A source for NVRTC, with static assertions on all that its launchers rely on.
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    compiler: Compiler,
    toolkit_headers: &'static [&'static str],
}

impl Source {
    /// `checks` is appended to the text, after the header that defines its macros.
    #[inline]
    pub fn new(name: &str, text: &[u8], checks: &str) -> Self {
        let checks = format!("#include \"ctk_checks.h\"\n#line 1 \"{CHECKS}\"\n{checks}");
        let compiler = Compiler::new(name, format!("{}\n\n{checks}", decoded(text)));
        Self { compiler: compiler.with_architecture_features(), toolkit_headers: &[] }
    }

    /// See [`Compiler::header`].
    #[inline]
    pub fn header(self, name: &str, text: &[u8]) -> Self {
        Self { compiler: self.compiler.header(name, decoded(text)), ..self }
    }

    /// See [`Compiler::option`].
    #[inline]
    pub fn option(self, option: &str) -> Self {
        Self { compiler: self.compiler.option(option), ..self }
    }

    /// See [`Compiler::name_expression`].
    #[inline]
    pub fn name_expression(self, expression: &str) -> Self {
        Self { compiler: self.compiler.name_expression(expression), ..self }
    }

    /// Names the toolkit's headers that the source includes. If one of them is missing, the toolkit
    /// is at fault, and the launchers are not stale.
    #[inline]
    pub fn toolkit_headers(self, toolkit_headers: &'static [&'static str]) -> Self {
        Self { toolkit_headers, ..self }
    }

    /// Compiles it for this device, or takes the result from the cache, and loads it.
    #[inline]
    #[track_caller]
    pub fn load(&self, device: &Device) -> Result<Module> {
        let error = match self.compiler.load(device) {
            Err(error) if error.kind() == ErrorKind::Compile => error,
            other => return other,
        };
        let log = error.log().unwrap_or_default();
        let first = log.lines().find(|line| line.contains("error: ")).unwrap_or_default();
        let Some((place, rest)) = first.split_once(" open source file \"") else {
            // An error in the source itself makes assertions fail too, but it is reported first.
            return Err(if first.starts_with(CHECKS) { stale(log) } else { error });
        };
        let header = rest.split('"').next().unwrap_or_default();
        let includer = place.rsplit_once("): ").and_then(|(file, _)| file.rsplit_once('('));
        if includer.is_some_and(|(file, _)| self.compiler.has_file(file))
            && !self.toolkit_headers.contains(&header)
        {
            return Err(stale(log));
        }
        let message = format!(
            "the CUDA Toolkit's header {header} was not found. Install the headers, as with `pip \
             install \"cuda-toolkit[cudart,crt,cccl]\"` and the wheel of any library that the source \
             includes, or generate the launchers with --arch"
        );
        Err(error.with_message(ErrorKind::Compile, message))
    }
}

/// `codegen kernels` accepts bytes that are not UTF-8 only in comments.
#[inline]
fn decoded(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace("\r\n", "\n").replace('\r', "\n")
}
