//! Calls the few NVRTC functions that compiling a kernel needs.
//!
//! The generator cannot depend on the crate that it generates, so they are declared here by hand.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::cache::Outputs;
use super::log::Failure;

type Program = *mut c_void;
type Text = *const c_char;

/// The loaded libraries, of which NVRTC itself is the last.
pub struct NvrtcLibrary(Vec<Library>);

/// Calls an NVRTC function and checks its status. Each argument is written `value => C type`.
macro_rules! call {
    ($nvrtc:expr, $name:expr $(, $value:expr => $type:ty)*) => {{
        let library = $nvrtc.0.last().context("no compiler is loaded")?;
        let name = format!("nvrtc{}", $name);
        // SAFETY: each use gives the signature in nvrtc.h, and pointers that outlive the call.
        let status = unsafe {
            library.get::<unsafe extern "C" fn($($type),*) -> c_int>(name.as_bytes())?($($value),*)
        };
        if status == 0 { Ok(()) } else { Err(anyhow::anyhow!("{name} failed with status {status}")) }
    }};
}

impl NvrtcLibrary {
    pub fn load(files: &[PathBuf]) -> Result<&'static Self> {
        // SAFETY: these are NVIDIA's libraries, from a wheel that the cache has verified.
        let open = |file: &PathBuf| {
            unsafe { Library::new(file) }.with_context(|| format!("cannot load {}", file.display()))
        };
        // NVRTC is never unloaded, since the threads that called it keep its thread-local data.
        Ok(Box::leak(Box::new(Self(files.iter().map(open).collect::<Result<_>>()?))))
    }

    /// The first of the `files` is the source. The outputs are `cubin`, `ptx`, `log`, and `symbols`,
    /// which has a line for each expression. If the source is wrong, the error is a [`Failure`].
    pub fn compile(
        &self,
        files: &[(&str, &str)],
        options: &[String],
        expressions: &[String],
    ) -> Result<Outputs> {
        let (_names, names) = c_strings(files.iter().map(|it| it.0))?;
        let (_texts, texts) = c_strings(files.iter().map(|it| it.1))?;
        let mut program = ptr::null_mut();
        call!(
            self, "CreateProgram", &mut program => *mut Program, texts[0] => Text, names[0] => Text,
            files.len() as c_int - 1 => c_int,
            texts[1..].as_ptr() => *const Text, names[1..].as_ptr() => *const Text
        )?;
        let compiled = self.run(program, options, expressions);
        call!(self, "DestroyProgram", &mut program => *mut Program)?;
        compiled
    }

    fn run(&self, program: Program, options: &[String], expressions: &[String]) -> Result<Outputs> {
        let (_options, options) = c_strings(options.iter().map(String::as_str))?;
        let (_expressions, expressions) = c_strings(expressions.iter().map(String::as_str))?;
        for &expression in &expressions {
            call!(self, "AddNameExpression", program => Program, expression => Text)?;
        }
        let (count, options) = (options.len() as c_int, options.as_ptr());
        let outcome = call!(self, "CompileProgram", program => Program, count => c_int, options => *const Text);
        let log = self.text(program, "ProgramLog")?;
        if let Err(error) = outcome {
            return Err(if log.is_empty() { error } else { Failure::new(&log).into() });
        }
        let mut symbols = Vec::new();
        for expression in expressions {
            let mut symbol = ptr::null();
            call!(self, "GetLoweredName", program => Program, expression => Text, &mut symbol => *mut Text)?;
            // SAFETY: the NVRTC program owns the string, and has not been destroyed yet.
            symbols.push(unsafe { CStr::from_ptr(symbol) }.to_string_lossy().into_owned());
        }
        let cubin = self.bytes(program, "CUBIN")?;
        ensure!(!cubin.is_empty(), "NVRTC produced no cubin; check the options after `--`");
        let texts =
            [("ptx", self.text(program, "PTX")?), ("log", log), ("symbols", symbols.join("\n"))];
        Ok(texts
            .map(|(name, text)| (name, text.into_bytes()))
            .into_iter()
            .chain([("cubin", cubin)])
            .collect())
    }

    fn bytes(&self, program: Program, what: &str) -> Result<Vec<u8>> {
        let mut size = 0;
        call!(self, format!("Get{what}Size"), program => Program, &mut size => *mut usize)?;
        let mut bytes = vec![0; size];
        if size > 0 {
            call!(self, format!("Get{what}"), program => Program, bytes.as_mut_ptr() => *mut u8)?;
        }
        Ok(bytes)
    }

    fn text(&self, program: Program, what: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(program, what)?).trim_end_matches('\0').to_owned())
    }
}

/// The strings, and a pointer to each.
fn c_strings<'a>(texts: impl Iterator<Item = &'a str>) -> Result<(Vec<CString>, Vec<Text>)> {
    let strings: Vec<_> = texts.map(CString::new).collect::<Result<_, _>>()?;
    let pointers = strings.iter().map(|it| it.as_ptr()).collect();
    Ok((strings, pointers))
}
