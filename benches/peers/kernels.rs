//! Times `codegen kernels` against one compile of the same file by NVRTC.

use std::fs;
use std::time::{Instant, SystemTime};

use ctk_codegen::kernels::compile::ResultCache;
use ctk_codegen::kernels::compile::nvrtc::{Job, Nvrtc};
use ctk_codegen::kernels::device;
use ctk_testkit::corpus::{self, CANDLE};
use ctk_testkit::stages::fetcher;
use ctk_testkit::{release, root};

pub fn all() {
    let (release, cache, mut fetcher) =
        (release("13.3.0"), tempfile::tempdir().unwrap(), fetcher());
    let libraries = fetcher.library_files(release, "nvrtc").unwrap();
    let nvrtc = Nvrtc::load(&libraries, ResultCache(cache.path().to_owned())).unwrap();
    let toolkit_dirs =
        fetcher.component_headers(release, &["runtime", "crt", "cccl"].map(String::from)).unwrap();
    let candle = ["fill", "ternary", "affine", "unary", "binary"]
        .map(|it| corpus::folder(CANDLE).join(format!("src/{it}.cu")));
    for path in [root().join("examples/kernels/saxpy.cu")].into_iter().chain(candle) {
        let text = fs::read_to_string(&path).unwrap();
        let files = Vec::from_iter(
            [("k.cu", &*text)]
                .into_iter()
                .chain(device::stub_headers().map(|it| it as (&str, &str))),
        );
        let mut rounds = [(); 5].map(|()| {
            // A new macro keeps both from their caches.
            let define =
                format!("-DROUND={}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros());
            let options = [
                define.clone(),
                "-default-device".into(),
                format!("-I{}", path.parent().unwrap().display()),
            ];
            let architecture = "sm_90a".parse().unwrap();
            let job = Job {
                files: &files,
                toolkit_dirs: &toolkit_dirs,
                options: &options,
                expressions: &[],
                architecture,
            };
            let start = Instant::now();
            nvrtc.at_home(root(), || nvrtc.compile(&job)).unwrap().unwrap();
            let compile = start.elapsed().as_secs_f64();
            let arguments = format!("kernels {} --out k.rs --ctk 13.3.0 {define}", path.display());
            (crate::codegen(&arguments, &[]).seconds, compile)
        });
        rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (name, (generate, compile)) = (path.file_name().unwrap().display(), rounds[2]);
        let share = generate / (1.5 * compile + 0.3);
        println!(
            "  {name}: {generate:.2} s; one compile {compile:.2} s; {share:.2} of 1.5 compiles plus 0.3 s"
        );
    }
}
