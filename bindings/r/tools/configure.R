# Checks for Rust, and writes the linker's flags for this system.
source("tools/rust.R")

if (!dir.exists("src/rust/include")) {
  stop("this checkout has no symbolic links; run `Rscript bootstrap.R` in bindings/r first", call. = FALSE)
}
if (!nzchar(built_in)) {
  oldest <- sub(".*rustc >= ([0-9.]+).*", "\\1", read.dcf("DESCRIPTION", "SystemRequirements"))
  advice <- sprintf("limen needs cargo and rustc %s or later; see https://rustup.rs", oldest)
  if (!all(nzchar(Sys.which(c("cargo", "rustc"))))) stop(advice, call. = FALSE)
  rustc <- system2("rustc", "--version", stdout = TRUE)
  writeLines(paste("using", c(cargo("--version", stdout = TRUE), rustc)))
  if (numeric_version(sub("rustc ([0-9.]+).*", "\\1", rustc)) < oldest) stop(advice, call. = FALSE)
  target <- rust_target()
  if (!is.null(target) && !dir.exists(system2("rustc", c("--print=target-libdir", "--target", target), TRUE))) {
    stop("Rust lacks the target of this R; run `rustup target add ", target, "`", call. = FALSE)
  }
}

# Rust's symbols stay inside. On Linux its code also stays mapped, for any thread that has run it.
link <- switch(Sys.info()[["sysname"]],
  Linux = "-lm -lpthread -ldl -Wl,--exclude-libs,ALL,--gc-sections,-z,nodelete,--strip-debug",
  Darwin = "-Wl,-dead_strip,-exported_symbol,_R_init_limen",
  "-lm -lpthread"
)
if (.Platform$OS.type == "unix") writeLines(sub("@LINK@", link, readLines("src/Makevars.in")), "src/Makevars")
