# Puts liblimen.a in src, where it runs. As CRAN asks, it then uses two cores, no network and no home folder.
source("../tools/rust.R")

if (!nzchar(built_in)) {
  folder <- Sys.getenv("CARGO_TARGET_DIR", file.path(tempdir(), "target"))
  target <- rust_target()
  offline <- NULL
  if (file.exists("rust/vendor.tar.xz")) {
    utils::untar("rust/vendor.tar.xz", exdir = tempdir(), tar = "internal")
    vendor <- normalizePath(file.path(tempdir(), "vendor"), "/")
    Sys.setenv(CARGO_HOME = tempdir())
    offline <- c("--offline", "--config", "source.crates-io.replace-with='vendored'",
                 "--config", paste0("source.vendored.directory=", encodeString(vendor, quote = '"')))
  }
  cargo("rustc", "--release", "--locked", "--jobs=2", "--package=limen", "--lib", "--crate-type=staticlib",
        "--no-default-features", "--manifest-path=rust/Cargo.toml", "--target-dir", folder,
        sprintf("--target=%s", target), offline)
  built_in <- paste(c(folder, target, "release"), collapse = "/")
}
if (!file.copy(file.path(built_in, "liblimen.a"), ".", overwrite = TRUE)) stop("there is no liblimen.a in ", built_in)
