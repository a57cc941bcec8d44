//! Chooses between NVRTC 13 and 12, and runs the one that suits.

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, panic, thread};

use super::includes::age;
use super::job::{Image, Job};
use crate::error::c_string;
use crate::sys::driver::checked::cuDriverGetVersion;
use crate::{Device, Error, ErrorKind, Result};

/// One loaded NVRTC.
pub(super) struct Nvrtc {
    /// Its release and file, which tell it from any other.
    pub(super) identity: String,
    major: i32,
    architectures: Vec<i32>,
    folders: Result<Vec<PathBuf>>,
    run: fn(&Job) -> Result<Image>,
}

impl Nvrtc {
    /// The newest that the driver can run and that knows the device, with the `-arch` to give it.
    pub(super) fn for_device(
        device: &Device,
        with_features: bool,
    ) -> Result<(&'static Self, String)> {
        let (driver, (major, minor)) = (cuDriverGetVersion()? / 1000, device.capability()?);
        let own = (major * 10 + minor) as i32;
        let mut reasons = String::new();
        let majors = [
            (13, cuda_13 as fn() -> Result<&'static Self>),
            #[cfg(not(all(windows, target_arch = "aarch64")))]
            (12, cuda_12),
        ];
        for (needs, open) in majors {
            let reason = match (driver >= needs).then(open) {
                Some(Err(error)) => format!("{error:?}"),
                // After `allow_any_major`, either module may have the other's library.
                Some(Ok(nvrtc)) if driver >= nvrtc.major => {
                    match nvrtc.architectures.iter().filter(|&&known| known <= own).max() {
                        Some(&best) if best == own && own >= 90 && with_features => {
                            return Ok((nvrtc, format!("sm_{own}a")));
                        }
                        Some(&best) if best / 10 == own / 10 => {
                            return Ok((nvrtc, format!("sm_{best}")));
                        }
                        // The driver knows the GPU, so it is the newer of the two, and takes this PTX.
                        Some(&best) => return Ok((nvrtc, format!("compute_{best}"))),
                        None => format!("NVRTC {needs} no longer compiles for this GPU"),
                    }
                }
                _ => format!("NVRTC {needs} needs a newer driver than this one, of CUDA {driver}"),
            };
            reasons = reasons + "\n" + &reason;
        }
        let message = format!("found no NVRTC for this driver and an sm_{own} GPU:{reasons}");
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    /// The toolkit's headers, which a source that includes none can do without.
    pub(super) fn folders(&self) -> &[PathBuf] {
        self.folders.as_deref().unwrap_or_default()
    }

    pub(super) fn compile(&self, job: &Job) -> Result<Image> {
        on_large_stack(|| (self.run)(job)).map_err(|error| match (&self.folders, error.log()) {
            (Err(missing), Some(log)) if log.contains("open source file") => {
                let log = format!("{log}\nThe toolkit's headers were not available: {missing:?}");
                error.with_log(&log)
            }
            _ => error,
        })
    }
}

/// NVRTC recurses for each level of nesting, which overflows a usual stack at 2,000 `else if`s. A stack
/// is only reserved until it is used, and the smaller sizes are for systems that limit that.
fn on_large_stack(compile: impl Fn() -> Result<Image> + Sync) -> Result<Image> {
    thread::scope(|scope| {
        let spawn = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, &compile);
        let thread = spawn(1 << 30).or_else(|_| spawn(128 << 20)).or_else(|_| spawn(16 << 20));
        let thread = thread.map_err(|error| {
            Error::new(ErrorKind::OutOfMemory, format!("cannot start a thread for NVRTC: {error}"))
        })?;
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Adds the headers of the library wheels beside the toolkit's. For CUDA 12 each has a folder of its
/// own, such as `nvidia/curand/include`.
fn with_library_wheels(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    fn wheels(folder: &Path) -> Option<fs::ReadDir> {
        fs::read_dir(folder.ancestors().take(4).find(|parent| parent.ends_with("nvidia"))?).ok()
    }
    // The loader has chosen among the toolkit's own parts, by their release.
    let is_toolkit = |name: &str| name.starts_with("cuda_") || name.starts_with("cu1");
    let beside = folders.iter().filter_map(|folder| wheels(folder)).flatten().flatten();
    let libraries = beside.filter(|wheel| !is_toolkit(&wheel.file_name().to_string_lossy()));
    let mut added: Vec<_> = libraries.map(|wheel| wheel.path().join("include")).collect();
    added.sort();
    added.dedup();
    added.retain(|folder| folder.is_dir() && !folders.contains(folder));
    folders.append(&mut added);
    folders
}

fn c_strings<'a>(what: &str, texts: impl Iterator<Item = &'a str>) -> Result<Vec<CString>> {
    texts.map(|text| c_string(what, text)).collect()
}

fn borrowed(texts: &[CString]) -> Vec<&CStr> {
    texts.iter().map(CString::as_c_str).collect()
}

/// The two majors have the same functions, with types of their own.
macro_rules! nvrtc {
    ($open:ident, $module:ident) => {
        fn $open() -> Result<&'static Nvrtc> {
            use ctk_bindings::$module::nvrtc::checked::*;
            use ctk_bindings::$module::nvrtc::{LIBRARY, include_dirs, nvrtcProgram};

            fn run(job: &Job) -> Result<Image> {
                let (name, source) =
                    (c_string("the name", job.name)?, c_string(job.name, job.source)?);
                let names = c_strings("a header's name", job.headers.iter().map(|it| it.0))?;
                let texts = c_strings("a header", job.headers.iter().map(|it| it.1))?;
                // SAFETY: it takes only strings. The program is ours, and is destroyed after its use.
                unsafe {
                    let (texts, names) = (borrowed(&texts), borrowed(&names));
                    let mut program = nvrtcCreateProgram(&source, Some(&name), &texts, &names)?;
                    let image = build(program, job);
                    let _ = nvrtcDestroyProgram(&mut program);
                    image
                }
            }

            /// `program` must be new.
            unsafe fn build(program: nvrtcProgram, job: &Job) -> Result<Image> {
                let options = c_strings("an option", job.options.iter().map(String::as_str))?;
                let names = c_strings("a name", job.expressions.iter().map(String::as_str))?;
                // SAFETY: the caller vouches for the program.
                unsafe {
                    names.iter().try_for_each(|name| nvrtcAddNameExpression(program, name))?;
                    let compiled = nvrtcCompileProgram(program, &borrowed(&options));
                    let log = nvrtcGetProgramLog(program)?;
                    if let Err(error) = compiled {
                        let message = format!("cannot compile {}", job.name);
                        return Err(Error::from(error)
                            .with_message(ErrorKind::Compile, message)
                            .with_log(&log));
                    }
                    let mut symbols = Vec::new();
                    for (expression, name) in job.expressions.iter().zip(&names) {
                        symbols.push((expression.clone(), nvrtcGetLoweredName(program, name)?));
                    }
                    let mut code = nvrtcGetCUBIN(program)?;
                    if code.is_empty() {
                        code = nvrtcGetPTX(program)?.into_bytes();
                    }
                    if code.iter().all(|&byte| byte == 0) {
                        return Err(Error::invalid(format!(
                            "NVRTC made neither a cubin nor PTX of {}. Remove the option that asks \
                             for other output, such as `-dlto` or `--optix-ir`",
                            job.name
                        )));
                    }
                    Ok(Image { code, symbols, log })
                }
            }

            static OPENED: OnceLock<Nvrtc> = OnceLock::new();
            if let Some(nvrtc) = OPENED.get() {
                return Ok(nvrtc);
            }
            let (file, (major, minor)) = (LIBRARY.load()?, nvrtcVersion()?);
            let nvrtc = Nvrtc {
                identity: format!("{major}.{minor} {file:?} {}", age(&file)),
                major,
                architectures: nvrtcGetSupportedArchs()?,
                folders: include_dirs().map(with_library_wheels).map_err(Error::from),
                run,
            };
            Ok(OPENED.get_or_init(|| nvrtc))
        }
    };
}

nvrtc!(cuda_13, v13_4);
// Windows on Arm has no CUDA 12.
#[cfg(not(all(windows, target_arch = "aarch64")))]
nvrtc!(cuda_12, v12_9);
