//! Compiles CUDA C++ for the present GPU, with NVRTC.

mod cache;
mod includes;
mod job;
mod nvrtc;
mod options;
mod program;
mod stubs;

use std::path::{Path, PathBuf};

use crate::error::refuse;
use crate::{Device, Module, Result};
pub use job::Image;
use job::Job;
use nvrtc::Nvrtc;
use stubs::{STUBS, StubFolder};

/// A source and how to compile it. It is `Send` and `Sync`.
///
/// It takes NVRTC 13 or 12, whichever the driver can run, and builds a cubin, so NVRTC may be of a later
/// minor release than the driver. The source can include the toolkit's headers, such as `cuda_fp16.h`
/// and CCCL, and those of standard C, such as `<stdint.h>` and `<cmath>`, and `<type_traits>`,
/// `<limits>` and `<utility>`, which need CCCL. A file of yours with
/// such a name is found first, as it is by a C compiler.
///
/// Results are kept on disk, by the source, each file that it may include, the options, the compiler
/// and the GPU. A source is compiled every time if a file of yours includes through a macro, or if an
/// option may read or write other files.
///
/// ```no_run
/// # use ctk_core::*;
/// # let gpu = Device::new(0)?;
/// let source = r#"extern "C" __global__ void scale(float a, float *x) { x[threadIdx.x] *= a; }"#;
/// let (scale, stream) = (Compiler::new("scale.cu", source).load(&gpu)?.kernel("scale")?, gpu.stream()?);
/// let mut x = stream.upload(&[1.0f32, 2.0, 3.0])?;
/// // SAFETY: these are the kernel's parameters, and there is an element for each thread.
/// unsafe { scale.launch(&stream, LaunchConfig::new(1, 3), (2.0f32, &mut x)) }?;
/// assert_eq!(stream.download(&x)?, [2.0, 4.0, 6.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias("nvrtcCreateProgram"))]
pub struct Compiler {
    name: String,
    source: String,
    headers: Vec<(String, String)>,
    folders: Vec<PathBuf>,
    options: Vec<String>,
    expressions: Vec<String>,
    cache: Option<PathBuf>,
    has_architecture_features: bool,
}

impl Compiler {
    /// `name` is the file name that messages show.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            source: source.into(),
            headers: Vec::new(),
            folders: Vec::new(),
            options: Vec::new(),
            expressions: Vec::new(),
            cache: cache::usual_folder(),
            has_architecture_features: false,
        }
    }

    /// Gives the text of a header, which `#include` finds by exactly this name before any file.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Searches this folder for headers, ahead of the toolkit's.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Passes one option to NVRTC, such as `-DN=4` or `--use_fast_math`. An `-arch`, such as
    /// `-arch=sm_90a`, replaces the device's.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        let option = option.into().trim().to_owned();
        match ["-I=", "-I", "--include-path="].iter().find_map(|it| option.strip_prefix(it)) {
            Some(folder) => self.folders.push(folder.trim_start().into()),
            None => self.options.push(option),
        }
        self
    }

    /// Instantiates a C++ kernel, such as `sum<float, 256>`, or names a variable, such as `&ns::table`.
    /// [`Module::kernel`] and [`Module::global`] then find it by the same text.
    #[doc(alias("nvrtcAddNameExpression"))]
    pub fn name_expression(mut self, expression: impl Into<String>) -> Self {
        self.expressions.push(expression.into());
        self
    }

    /// Keeps results in this folder, or with `None` nowhere. Whoever can write there chooses the code
    /// that runs.
    ///
    /// The default is `CTK_CORE_CACHE`, or else `ctk-core` in the user's cache folder. A cache that
    /// cannot be written is no error, and beyond 1 GB its oldest entries go.
    pub fn cache(self, folder: Option<&Path>) -> Self {
        Self { cache: folder.map(Path::to_owned), ..self }
    }

    /// Compiles for `sm_90a` in place of `sm_90`, and likewise for later GPUs.
    pub(crate) fn with_architecture_features(self) -> Self {
        Self { has_architecture_features: true, ..self }
    }

    /// Whether this is the name of the source, or of a header that was given as text.
    #[inline]
    pub(crate) fn has_file(&self, name: &str) -> bool {
        self.name == name || self.headers.iter().any(|(header, _)| header == name)
    }

    /// Compiles it, and loads the result.
    pub fn load(&self, device: &Device) -> Result<Module> {
        self.compile(device)?.load(device)
    }

    /// Compiles it for this device, unless the cache has the result. If the source is wrong, the
    /// error's [`log`](crate::Error::log) has the compiler's messages.
    #[doc(alias("nvrtcCompileProgram"))]
    pub fn compile(&self, device: &Device) -> Result<Image> {
        let (nvrtc, architecture) = Nvrtc::for_device(device, self.has_architecture_features)?;
        let job = self.job(nvrtc, architecture)?;
        let is_keyed = options::are_self_contained(&self.options);
        let folder = self.cache.as_deref().filter(|_| is_keyed);
        let entry = folder.map(|folder| cache::Entry::new(folder, &nvrtc.identity, &job));
        if let Some(image) = entry.as_ref().and_then(cache::Entry::read) {
            return Ok(image);
        }
        // Before compiling, so that a file that is edited meanwhile makes the entry stale.
        let files =
            is_keyed.then(|| includes::scan(&job, &self.folders, nvrtc.folders())).flatten();
        let image = match &files {
            Some(files) if !files.iter().any(includes::Seen::may_replace_stub) => {
                nvrtc.compile(&job)
            }
            _ => self.compile_with_stub_files(nvrtc, &job),
        }?;
        if let (Some(entry), Some(files)) = (entry, files)
            && files.iter().all(includes::Seen::is_unchanged)
        {
            let _ = entry.write(&files, &image);
        }
        Ok(image)
    }

    /// NVRTC takes a header that it is given in memory before any file. So if the user may have a
    /// `math.h` of their own, our stubs must be files too, in a folder that is searched after theirs.
    fn compile_with_stub_files(&self, nvrtc: &Nvrtc, job: &Job) -> Result<Image> {
        let (folder, mut job) = (StubFolder::new(self.cache.as_deref())?, job.clone());
        job.headers.truncate(job.own_headers);
        // The toolkit's folders come last, and may be the system's, with a `math.h` for the host.
        let before_toolkit = job.options.len() - nvrtc.folders().len();
        job.options.insert(before_toolkit, include_option(folder.path())?);
        nvrtc.compile(&job)
    }

    fn job(&self, nvrtc: &Nvrtc, architecture: String) -> Result<Job<'_>> {
        fn plain(text: &str) -> &str {
            text.trim_start_matches('\u{feff}')
        }
        let mut headers = Vec::<(&str, &str)>::new();
        let mut add = |name, text| {
            if headers.iter().all(|(taken, _)| *taken != name) {
                headers.push((name, text));
            }
            headers.len()
        };
        let mut own_headers = 0;
        for (name, text) in self.headers.iter().rev() {
            own_headers = add(name.as_str(), plain(text));
        }
        for &(name, text) in STUBS {
            add(name, text);
        }
        let mut options = self.options.clone();
        if !options.iter().any(|it| it.starts_with("-arch") || it.starts_with("--gpu-architecture"))
        {
            options.push(format!("-arch={architecture}"));
        }
        for folder in self.folders.iter().chain(nvrtc.folders()) {
            options.push(include_option(folder)?);
        }
        let (name, source, expressions) = (&self.name, plain(&self.source), &self.expressions);
        Ok(Job { name, source, headers, own_headers, options, expressions })
    }
}

fn include_option(folder: &Path) -> Result<String> {
    match folder.to_str() {
        Some(folder) => Ok(format!("--include-path={folder}")),
        None => refuse!("NVRTC cannot search {folder:?}: it is not UTF-8"),
    }
}
