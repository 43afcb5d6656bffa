# What the other scripts share.

# A folder in which the library is already built, or else "".
built_in <- Sys.getenv("LIMEN_LIB_DIR")

# rustup's folder is often not on the PATH. On Windows, R's HOME is the folder of documents.
homes <- file.path(Sys.getenv(c("HOME", "USERPROFILE")), ".cargo", "bin")
Sys.setenv(PATH = paste(c(Sys.getenv("PATH"), homes), collapse = .Platform$path.sep))

cargo <- function(..., stdout = "") {
  result <- system2("cargo", shQuote(c(...)), stdout = stdout)
  if (if (isTRUE(stdout)) !is.null(attr(result, "status")) else result != 0) stop("cargo failed", call. = FALSE)
  result
}

# Rust's name for the platform of this R, or NULL where it is Rust's own.
rust_target <- function() {
  arch <- R.version$arch
  if (.Platform$OS.type == "windows") {
    paste0(arch, if (arch == "aarch64") "-pc-windows-gnullvm" else "-pc-windows-gnu")
  } else if (startsWith(R.version$os, "darwin")) {
    paste0(arch, "-apple-darwin")
  }
}
