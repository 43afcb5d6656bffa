# Packs the crates into the tarball. `R CMD build` has no hook but `cleanup`, which it runs in its copy of the package.
source("tools/rust.R")

archive <- file.path(getwd(), "src/rust/vendor.tar.xz")
is_building <- identical(normalizePath(Sys.getenv("R_PACKAGE_DIR"), mustWork = FALSE), normalizePath("."))
if (!is_building || nzchar(built_in) || file.exists(archive)) quit()

manifest <- c("--locked", "--manifest-path=src/rust/Cargo.toml")
vendor <- file.path(tempdir(), "vendor")
invisible(cargo("vendor", "--quiet", "--respect-source-config", "--versioned-dirs", manifest, vendor, stdout = TRUE))
systems <- c("unknown-linux-gnu", "apple-darwin", "pc-windows-gnullvm")
targets <- c(outer(c("x86_64", "aarch64"), systems, paste, sep = "-"), "x86_64-pc-windows-gnu")
tree <- cargo("tree", manifest, "--package=limen", "--no-default-features", "--edges=no-dev", "--prefix=none",
              "--format={p} {f}", paste0("--target=", targets), stdout = TRUE)
compiled <- sub("^(\\S+) v(\\S+).*", "\\1-\\2", tree)

# What no build for those targets reads. Without this, the tarball would be twice CRAN's limit.
unread <- function(crate) {
  if (!crate %in% compiled) {
    return(setdiff(list.files(crate), "Cargo.toml"))
  }
  modules <- if (startsWith(crate, "windows-sys-")) {
    # Each module is a feature.
    all <- list.dirs(file.path(crate, "src/Windows"), full.names = FALSE)[-1]
    file.path("src/Windows", all[!chartr("/", "_", all) %in% unlist(strsplit(tree[compiled == crate], "[ ,]"))])
  } else if (startsWith(crate, "linux-raw-sys-")) {
    file.path("src", setdiff(list.dirs(file.path(crate, "src"), FALSE, FALSE), c("x86_64", "aarch64")))
  }
  c(modules, "tests", "test_data", "benches", "examples", ".github", "Cargo.lock")
}

setwd(vendor)
for (crate in list.files()) {
  unlink(file.path(crate, unread(crate)), recursive = TRUE)
  # Cargo reads the manifest of every crate in the lock file, and wants a target in each.
  if (!crate %in% compiled && dir.create(file.path(crate, "src"))) file.create(file.path(crate, "src/lib.rs"))
  checksums <- file.path(crate, ".cargo-checksum.json")
  writeLines(sub('"files":\\{[^}]*\\}', '"files":{}', readLines(checksums, warn = FALSE)), checksums)
}
setwd("..")
utils::tar(archive, "vendor", compression = "xz", tar = "internal")
