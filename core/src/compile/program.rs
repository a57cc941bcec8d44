//! Calls one loaded NVRTC.
//!
//! A release module calls only one library, and a process may need NVRTC 12 beside NVRTC 13. So the
//! functions, which are the same in both, are called through their addresses.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::{mem, ptr};

use ctk_bindings::Library;

use super::job::{Image, Job};
use crate::error::{c_string, refuse};
use crate::sys::nvrtc::{self, nvrtcProgram, nvrtcResult};
use crate::{Error, ErrorKind, Result};

type Text = *const c_char;
type GetSize = unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult;
type GetBytes = unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*),)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Functions {
            $($name: unsafe extern "C" fn($($parameter),*) -> nvrtcResult,)*
        }

        impl Functions {
            pub(super) fn of(library: &'static Library) -> Result<Self> {
                Ok(Self {$($name: {
                    type Function = unsafe extern "C" fn($($parameter),*) -> nvrtcResult;
                    let _: unsafe fn($($parameter),*) -> nvrtcResult = nvrtc::$name;
                    let address = library.variable(stringify!($name))?.as_ptr();
                    // SAFETY: the line above proves that this is the function's signature.
                    unsafe { mem::transmute::<*mut c_void, Function>(address) }
                },)*})
            }
        }
    };
}

functions! {
    nvrtcGetNumSupportedArchs(*mut c_int),
    nvrtcGetSupportedArchs(*mut c_int),
    nvrtcCreateProgram(*mut nvrtcProgram, Text, Text, c_int, *const Text, *const Text),
    nvrtcDestroyProgram(*mut nvrtcProgram),
    nvrtcAddNameExpression(nvrtcProgram, Text),
    nvrtcCompileProgram(nvrtcProgram, c_int, *const Text),
    nvrtcGetLoweredName(nvrtcProgram, Text, *mut Text),
    nvrtcGetProgramLogSize(nvrtcProgram, *mut usize),
    nvrtcGetProgramLog(nvrtcProgram, *mut c_char),
    nvrtcGetCUBINSize(nvrtcProgram, *mut usize),
    nvrtcGetCUBIN(nvrtcProgram, *mut c_char),
    nvrtcGetPTXSize(nvrtcProgram, *mut usize),
    nvrtcGetPTX(nvrtcProgram, *mut c_char),
}

impl Functions {
    pub(super) fn architectures(&self) -> Result<Vec<c_int>> {
        let mut count = 0;
        // SAFETY: the list has as many elements as the library said.
        unsafe {
            (self.nvrtcGetNumSupportedArchs)(&mut count).result()?;
            let mut list = vec![0; count.max(0) as usize];
            (self.nvrtcGetSupportedArchs)(list.as_mut_ptr()).result()?;
            Ok(list)
        }
    }

    pub(super) fn compile(&self, job: &Job) -> Result<Image> {
        let (name, source) = (c_string("the name", job.name)?, c_string(job.name, job.source)?);
        let (mut names, mut texts) = (Strings::default(), Strings::default());
        for (name, text) in &job.headers {
            names.push("a header's name", name)?;
            texts.push("a header", text)?;
        }
        let mut program = nvrtcProgram::default();
        // SAFETY: it takes only strings. The program is ours, and is destroyed after its use.
        unsafe {
            let (source, name, count) = (source.as_ptr(), name.as_ptr(), names.count);
            let (texts, names) = (texts.pointers.as_ptr(), names.pointers.as_ptr());
            (self.nvrtcCreateProgram)(&mut program, source, name, count, texts, names).result()?;
            let image = self.build(program, job);
            let _ = (self.nvrtcDestroyProgram)(&mut program);
            image
        }
    }

    /// `program` must be new.
    unsafe fn build(&self, program: nvrtcProgram, job: &Job) -> Result<Image> {
        let options = Strings::new("an option", &job.options)?;
        let names = Strings::new("a name", job.expressions)?;
        // SAFETY: the caller vouches for the program, which keeps each lowered name until it ends.
        unsafe {
            for &name in &names.pointers {
                (self.nvrtcAddNameExpression)(program, name).result()?;
            }
            let status =
                (self.nvrtcCompileProgram)(program, options.count, options.pointers.as_ptr());
            let log = output(program, self.nvrtcGetProgramLogSize, self.nvrtcGetProgramLog)?;
            let log = String::from_utf8_lossy(&log).trim_end_matches('\0').to_owned();
            if let Err(error) = status.result() {
                let message = format!("cannot compile {}", job.name);
                let error = Error::from(error).with_message(ErrorKind::Compile, message);
                return Err(error.with_log(&log));
            }
            let mut symbols = Vec::new();
            for (expression, &name) in job.expressions.iter().zip(&names.pointers) {
                let mut symbol = ptr::null();
                (self.nvrtcGetLoweredName)(program, name, &mut symbol).result()?;
                symbols.push((expression.clone(), CStr::from_ptr(symbol).to_string_lossy().into()));
            }
            let mut code = output(program, self.nvrtcGetCUBINSize, self.nvrtcGetCUBIN)?;
            if code.is_empty() {
                code = output(program, self.nvrtcGetPTXSize, self.nvrtcGetPTX)?;
                code.pop_if(|last| *last == 0);
            }
            if code.is_empty() {
                refuse!(
                    "NVRTC made neither a cubin nor PTX of {}. Remove the option that asks for \
                     other output, such as `-dlto` or `--optix-ir`",
                    job.name
                );
            }
            Ok(Image { code, symbols, log })
        }
    }
}

/// `program` must be valid, and the two functions must be those of one of its outputs.
unsafe fn output(program: nvrtcProgram, get_size: GetSize, get: GetBytes) -> Result<Vec<u8>> {
    let mut size = 0;
    // SAFETY: the buffer has the size that the library asked for.
    unsafe {
        get_size(program, &mut size).result()?;
        let mut bytes = vec![0u8; size];
        if size > 0 {
            get(program, bytes.as_mut_ptr().cast()).result()?;
        }
        Ok(bytes)
    }
}

/// An array of C strings.
#[derive(Default)]
struct Strings {
    texts: Vec<CString>,
    pointers: Vec<Text>,
    count: c_int,
}

impl Strings {
    /// `what` names one of the texts in an error.
    fn new(what: &str, texts: &[String]) -> Result<Self> {
        let mut all = Self::default();
        for text in texts {
            all.push(what, text)?;
        }
        Ok(all)
    }

    fn push(&mut self, what: &str, text: &str) -> Result<()> {
        let text = c_string(what, text)?;
        self.count = self
            .count
            .checked_add(1)
            .ok_or_else(|| Error::invalid("too many options or headers"))?;
        self.pointers.push(text.as_ptr());
        self.texts.push(text);
        Ok(())
    }
}
