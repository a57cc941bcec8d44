//! Chooses between NVRTC 13 and 12, and runs the one that suits.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, panic, thread};

use super::includes::age;
use super::job::{Image, Job};
use super::program::Functions;
use crate::sys::driver::checked::cuDriverGetVersion;
use crate::sys::nvrtc::LIBRARY;
use crate::{Device, Error, ErrorKind, Result};

/// One loaded NVRTC.
pub(super) struct Nvrtc {
    /// Its release and file, which tell it from any other.
    pub(super) identity: String,
    architectures: Vec<i32>,
    folders: Result<Vec<PathBuf>>,
    functions: Functions,
}

impl Nvrtc {
    /// The newest that the driver can run and that knows the device, with the `-arch` to give it.
    pub(super) fn for_device(
        device: &Device,
        with_features: bool,
    ) -> Result<(&'static Self, String)> {
        static OPENED: [(u16, OnceLock<Nvrtc>); 2] = [(13, OnceLock::new()), (12, OnceLock::new())];
        let (driver, (major, minor)) = (cuDriverGetVersion()? / 1000, device.capability()?);
        let own = (major * 10 + minor) as i32;
        let mut reasons = String::new();
        for &(needs, ref opened) in &OPENED {
            if driver < needs.into() {
                reasons += &format!(
                    "\nNVRTC {needs} needs a newer driver than this one, of CUDA {driver}"
                );
                continue;
            }
            let nvrtc = match opened.get() {
                Some(nvrtc) => Ok(nvrtc),
                None => Self::open(needs).map(|nvrtc| opened.get_or_init(|| nvrtc)),
            };
            match nvrtc {
                Ok(nvrtc) => match nvrtc.architecture_for(own, with_features) {
                    Some(architecture) => return Ok((nvrtc, architecture)),
                    None => reasons += &format!("\nNVRTC {needs} no longer compiles for this GPU"),
                },
                Err(error) => reasons += &format!("\n{error:?}"),
            }
        }
        let message = format!("found no NVRTC for this driver and an sm_{own} GPU:{reasons}");
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    /// The `-arch` for a GPU whose own is `sm_{own}`.
    fn architecture_for(&self, own: i32, with_features: bool) -> Option<String> {
        Some(match *self.architectures.iter().filter(|&&known| known <= own).max()? {
            best if best == own && own >= 90 && with_features => format!("sm_{own}a"),
            best if best / 10 == own / 10 => format!("sm_{best}"),
            // The driver knows the GPU, so it is the newer of the two, and takes this PTX.
            best => format!("compute_{best}"),
        })
    }

    fn open(major: u16) -> Result<Self> {
        let library = LIBRARY.load_major(major)?;
        let (file, functions) = (library.load()?, Functions::of(library)?);
        Ok(Self {
            identity: format!("{:?} {file:?} {}", library.release(), age(file)),
            architectures: functions.architectures()?,
            folders: library.include_dirs().map(with_library_wheels).map_err(Error::from),
            functions,
        })
    }

    /// The toolkit's headers, which a source that includes none can do without.
    pub(super) fn folders(&self) -> &[PathBuf] {
        self.folders.as_deref().unwrap_or_default()
    }

    pub(super) fn compile(&self, job: &Job) -> Result<Image> {
        on_large_stack(|| self.functions.compile(job)).map_err(|error| {
            match (&self.folders, error.log()) {
                (Err(missing), Some(log)) if log.contains("open source file") => {
                    let log =
                        format!("{log}\nThe toolkit's headers were not available: {missing:?}");
                    error.with_log(&log)
                }
                _ => error,
            }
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
    let mut added = Vec::new();
    for folder in &folders {
        let Some(wheels) = wheels(folder) else { continue };
        for wheel in wheels {
            let Ok(wheel) = wheel else { continue };
            let (name, include) = (wheel.file_name(), wheel.path().join("include"));
            // The loader has chosen among the toolkit's own parts, by their release.
            let name = name.to_string_lossy();
            if !(name.starts_with("cuda_") || name.starts_with("cu1"))
                && include.is_dir()
                && !folders.contains(&include)
                && let Err(index) = added.binary_search(&include)
            {
                added.insert(index, include);
            }
        }
    }
    folders.append(&mut added);
    folders
}
