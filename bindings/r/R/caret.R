# A model for caret, whose one tuning parameter is the recipe.

limen_caret <- function(recipes = "auto") {
  if (!is.character(recipes) || length(recipes) == 0 || anyNA(recipes)) refuse("`recipes` must be strings")
  list(
    label = "limen",
    library = "limen",
    type = "Classification",
    parameters = data.frame(parameter = "recipe", class = "character", label = "Recipe"),
    grid = function(x, y, len = NULL, search = "grid") data.frame(recipe = recipes),
    # caret chooses the names of these arguments.
    # nolint start: object_name_linter.
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      limen_fit(x, y, as.character(param$recipe), weights = wts, ...)
    },
    predict = function(modelFit, newdata, submodels = NULL) predict(modelFit, newdata),
    prob = function(modelFit, newdata, submodels = NULL) {
      known <- predict(modelFit, newdata, type = "prob")
      # A fold may lack a class.
      all <- matrix(0, nrow(known), length(modelFit$obsLevels), dimnames = list(NULL, modelFit$obsLevels))
      all[, colnames(known)] <- known
      as.data.frame(all)
    },
    # nolint end
    levels = function(x) x$obsLevels,
    sort = function(x) x[order(match(x$recipe, recipes)), , drop = FALSE]
  )
}
