# Where git makes no symbolic links, as on Windows, each is a file that holds its path. This copies what they lead to.
# pkgbuild runs it before a build.
for (link in c(list.files("src/rust", full.names = TRUE), "inst/COPYRIGHTS")) {
  if (nzchar(Sys.readlink(link)) || dir.exists(link) || file.size(link) > 100) next
  original <- file.path(dirname(link), readLines(link, warn = FALSE))
  unlink(link)
  to <- if (dir.exists(original)) dirname(link) else link
  if (!file.copy(original, to, recursive = dir.exists(original))) stop("cannot copy ", original)
}
