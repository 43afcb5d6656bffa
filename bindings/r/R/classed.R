# Vectors of other packages whose stored numbers are not their values: bit64's and haven's.

# Without bit64's methods, as after readRDS(), R takes the bits of an integer64 for a double.
load_bit64 <- function(columns) {
  if (any(vapply(columns, inherits, TRUE, "integer64")) && !requireNamespace("bit64", quietly = TRUE)) {
    refuse("the data has integer64 values, which only the package bit64 can read; install it")
  }
}

# The values as base R holds them. Integers that are codes, not amounts, keep every digit.
as_plain <- function(values, name, is_code = FALSE) {
  if (inherits(values, "integer64")) {
    return(from_integer64(values, name, is_code))
  }
  if (inherits(values, c("haven_labelled", "labelled_spss"))) from_labelled(values) else values
}

from_integer64 <- function(values, name, is_code) {
  load_bit64(list(values))
  # bit64 warns of lost digits, which are dealt with here.
  numbers <- suppressWarnings(bit64::as.double.integer64(values))
  large <- which(abs(numbers) >= 2^53)
  inexact <- large[as.character(values[large]) != sprintf("%.0f", numbers[large])]
  if (length(inexact) == 0) {
    return(structure(numbers, dim = dim(values)))
  }
  if (!is_code) {
    refuse("`", name, "` holds ", as.character(values[inexact[1]]), ", which has more digits than a double; ",
           "round it with as.double(), make it a category with as.character(), or leave it out")
  }
  factor(as.character(values), as.character(sort(unique(values))))
}

# SPSS lets a column declare values, such as 99, to be missing.
from_labelled <- function(values) {
  plain <- as.vector(unclass(values))
  range <- attr(values, "na_range")
  plain[plain %in% attr(values, "na_values")] <- NA
  if (!is.null(range)) plain[which(plain >= range[1] & plain <= range[2])] <- NA
  plain
}
