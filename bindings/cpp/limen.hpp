// limen for C++17: the C ABI of limen.h, with values in place of handles and exceptions in place of statuses.
// MIT OR Apache-2.0.
//
// Data, Model, Predictions and Report never change. Copies share one object, and threads may share it too. A view
// borrows the caller's memory only for the call that it is passed to. Every verb takes a Context last; by default it
// is the calling thread's own.
#ifndef LIMEN_HPP
#define LIMEN_HPP

#include <limen.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace limen {

using Strings = std::vector<std::string>;

// Its message names the place, the value and the remedy.
class Error : public std::runtime_error {
  public:
    Error(limen_status status, const std::string &message) : std::runtime_error(message), status_(status) {}
    limen_status status() const noexcept { return status_; }

  private:
    limen_status status_;
};

// Nothing in this namespace is public.
namespace detail {

struct Access;

inline void require(bool holds, const std::string &message) {
    if (!holds) throw Error(LIMEN_ERROR_ARGUMENT, message);
}

// C would take a zero byte for the end.
inline const char *c_text(const std::string &text) {
    if (text.find('\0') != text.npos) throw Error(LIMEN_ERROR_ARGUMENT, "text cannot hold a zero byte; remove it");
    return text.c_str();
}

} // namespace detail

// The seed, threads, memory limit and progress callback. It serves one thread at a time.
class Context {
  public:
    // As in Context("seed=7 threads=4").
    explicit Context(const std::string &settings = "") : handle_(limen_context_new(), limen_context_free) {
        if (!handle_) throw std::bad_alloc();
        set(settings);
    }

    static Context &of_this_thread() {
        thread_local Context own;
        return own;
    }

    void set(const std::string &settings) { check(limen_set(get(), detail::c_text(settings), nullptr)); }

    // During long calls, `callback` gets the fraction of the work that is done, on the calling thread. It cancels the
    // call by returning false, or by throwing; the call then throws the same.
    void on_progress(std::function<bool(double)> callback) {
        auto watcher = callback ? std::make_unique<Watcher>(Watcher{std::move(callback), nullptr}) : nullptr;
        check(limen_context_set_progress(get(), watcher ? &Watcher::poll : nullptr, watcher.get()));
        watcher_ = std::move(watcher);
    }

    limen_context *get() const noexcept { return handle_.get(); }

    // Throws if the C call that gave this status failed, and otherwise returns its warnings.
    Strings check(limen_status status) {
        if (watcher_ && watcher_->thrown) std::rethrow_exception(std::exchange(watcher_->thrown, nullptr));
        if (status != LIMEN_OK) throw Error(status, limen_context_error(get()));
        Strings warnings;
        while (const char *warning = limen_context_warning(get(), warnings.size())) warnings.emplace_back(warning);
        return warnings;
    }

  private:
    struct Watcher {
        std::function<bool(double)> callback;
        std::exception_ptr thrown;

        // No exception may pass through the library.
        static int poll(double done, void *address) noexcept {
            auto &self = *static_cast<Watcher *>(address);
            try {
                return self.thrown || !self.callback(done);
            } catch (...) {
                self.thrown = std::current_exception();
                return 1;
            }
        }
    };

    std::unique_ptr<limen_context, void (*)(limen_context *)> handle_;
    std::unique_ptr<Watcher> watcher_;
};

// ---------------------------------------------------------------------------------------------------------- Views

// Consecutive items, such as those of a std::vector.
template <class T> struct Span {
    const T *data = nullptr;
    std::size_t size = 0;

    Span() = default;
    Span(const T *start, std::size_t count) : data(start), size(count) {}
    template <class Items, class = std::enable_if_t<
                               std::is_convertible_v<decltype(std::data(std::declval<const Items &>())), const T *>>>
    Span(const Items &items) : data(std::data(items)), size(std::size(items)) {}
};

// A matrix of double or float with a row for each example. NaN is missing.
template <class T> struct MatrixView {
    Span<T> values;
    std::size_t rows, columns, row_stride, column_stride;
};

template <class T> MatrixView<T> row_major(const T *values, std::size_t rows, std::size_t columns) {
    return {{values, rows * columns}, rows, columns, columns, 1};
}

template <class T> MatrixView<T> column_major(const T *values, std::size_t rows, std::size_t columns) {
    return {{values, rows * columns}, rows, columns, 1, rows};
}

// Compressed rows (CSR) or columns (CSC). It stays sparse.
struct SparseView {
    enum Compression { by_rows, by_columns } compression;
    std::size_t rows, columns;
    Span<std::size_t> starts, indices;
    Span<double> values;
};

// A row of so many columns, which holds 0 but at the indices.
struct SparseRow {
    explicit SparseRow(std::size_t columns, Span<std::size_t> indices, Span<double> values)
        : columns(columns), indices(indices), values(values) {}
    std::size_t columns;
    Span<std::size_t> indices;
    Span<double> values;
};

// Numbers or a category. It borrows doubles, unless they are a temporary vector. An empty text or a negative code is
// missing.
class Column {
  public:
    Column(Span<double> numbers) : numbers_(numbers) {}
    Column(const std::vector<double> &numbers) : numbers_(numbers) {}
    Column(std::vector<double> &&numbers) : copy_(std::make_shared<std::vector<double>>(std::move(numbers))) {
        numbers_ = *copy_;
    }
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Column(const std::vector<T> &numbers) : Column(std::vector<double>(numbers.begin(), numbers.end())) {}
    Column(std::vector<std::int32_t> codes, Strings levels) : codes_(std::move(codes)), levels_(std::move(levels)) {}
    Column(Strings texts) : codes_(texts.size()), levels_(std::move(texts)) {
        for (std::size_t row = 0; row < codes_.size(); row++) codes_[row] = static_cast<std::int32_t>(row);
    }

    // The seconds since 1970 began.
    static Column dates(Column seconds) { return typed(std::move(seconds), LIMEN_COLUMN_DATES); }
    // Read as a file's cells are: sentences are text, and dates and amounts such as "$1,200" are read as such.
    static Column strings(Column texts) { return typed(std::move(texts), LIMEN_COLUMN_STRINGS); }

    std::size_t size() const noexcept { return numbers_.size + codes_.size(); }

  private:
    friend class Data;

    static Column typed(Column column, std::int32_t type) {
        column.type_ = type;
        return column;
    }

    // The result points into this column and into `texts`.
    limen_column lend(std::vector<const char *> &texts) const {
        for (const auto &level : levels_) texts.push_back(detail::c_text(level));
        return {numbers_.data, codes_.data(), texts.data(), texts.size()};
    }

    Span<double> numbers_;
    std::shared_ptr<const std::vector<double>> copy_;
    std::vector<std::int32_t> codes_;
    Strings levels_;
    std::int32_t type_ = LIMEN_COLUMN_PLAIN;
};

// Per-row metadata, apart from the features.
struct Roles {
    std::optional<Column> labels = {};
    std::optional<Column> weights = {};
    std::optional<Column> groups = {};
    std::optional<Column> ids = {};
    // How many rows each row stands for.
    std::optional<Column> counts = {};
    // Numbers or dates. Splits and folds then test later rows than they train on.
    std::optional<Column> times = {};
};

// Row-major numbers that the library gave.
struct Matrix {
    std::size_t rows = 0, columns = 0;
    std::vector<double> values;

    double operator()(std::size_t row, std::size_t column = 0) const { return values.at(row * columns + column); }
};

// -------------------------------------------------------------------------------------------------------- Objects

namespace detail {

// Calls a C function that only reads, with this thread's context.
template <class Function, class... Arguments> void read(Function function, Arguments... arguments) {
    Context &context = Context::of_this_thread();
    context.check(function(context.get(), arguments...));
}

// Returns `count` items, from a C function whose last arguments are a buffer and its length.
template <class T, class Function, class... Arguments>
std::vector<T> copy(std::size_t count, Function function, Arguments... arguments) {
    std::vector<T> items(count + 1); // An empty vector would give NULL.
    read(function, arguments..., items.data(), count);
    items.pop_back();
    return items;
}

// Names as C takes them: NULL if there are none.
class Names {
  public:
    Names(const Strings &names, std::size_t count) {
        require(names.empty() || names.size() == count, "there are " + std::to_string(names.size()) + " names for " +
                                                            std::to_string(count) + "; give one for each");
        for (const auto &name : names) pointers_.push_back(detail::c_text(name));
    }
    operator const char *const *() const { return pointers_.empty() ? nullptr : pointers_.data(); }

  private:
    std::vector<const char *> pointers_;
};

template <class T, void (*Free)(T *)> class Handle {
  public:
    // For the C functions. It is NULL once this object has been moved from.
    const T *get() const noexcept { return handle_.get(); }
    // Those of the call that made it. Show them to your users: they say when a metric should not be trusted.
    const Strings &warnings() const noexcept { return warnings_; }

  private:
    friend Access;

    // Takes over what a C call wrote, and throws if it failed.
    void adopt(T *made, limen_status status, Context &context) {
        handle_.reset(made, Free);
        warnings_ = context.check(status);
    }

    std::shared_ptr<T> handle_;
    Strings warnings_;
};

template <class Object> using Raw = std::remove_const_t<std::remove_pointer_t<decltype(std::declval<Object>().get())>>;

// Fills objects from C calls, as their users cannot.
struct Access {
    template <class Object> static Object adopt(Raw<Object> *made, limen_status status, Context &context) {
        Object object;
        object.adopt(made, status, context);
        return object;
    }

    template <class Object> static auto &report(Object &object) { return object.report_; }
};

// Calls a C function whose last argument receives a handle.
template <class Object, class Function, class... Arguments>
Object make(Context &context, Function function, const Arguments &...arguments) {
    Raw<Object> *made = nullptr;
    limen_status status = function(context.get(), arguments..., &made);
    return Access::adopt<Object>(made, status, context);
}

} // namespace detail

// Named values and tables. Their names are those of the limen program.
class Report : public detail::Handle<limen_report, limen_report_free> {
  public:
    struct Entry {
        std::string name;
        limen_kind kind;
    };

    // NaN if it is undefined; a boolean is 0 or 1.
    double number(const std::string &name) const {
        double value = 0;
        detail::read(limen_report_number, get(), detail::c_text(name), &value);
        return value;
    }

    // Empty if it is undefined.
    std::string string(const std::string &name) const { return lent(limen_report_string, detail::c_text(name)); }

    std::size_t rows(const std::string &table) const {
        std::size_t count = 0;
        detail::read(limen_report_rows, get(), detail::c_text(table), &count);
        return count;
    }

    std::vector<double> numbers(const std::string &table, const std::string &column) const {
        return detail::copy<double>(rows(table), limen_report_column, get(), detail::c_text(table),
                                    detail::c_text(column));
    }

    // A missing cell is empty.
    Strings strings(const std::string &table, const std::string &column) const {
        Strings cells;
        for (auto cell : detail::copy<const char *>(rows(table), limen_report_strings, get(), detail::c_text(table),
                                                    detail::c_text(column))) {
            cells.emplace_back(cell ? cell : "");
        }
        return cells;
    }

    // Its values and tables, or the columns of one `table`.
    std::vector<Entry> entries(const std::string &table = "") const {
        for (std::vector<Entry> all;;) {
            const char *name = nullptr;
            limen_kind kind = LIMEN_NUMBER;
            detail::read(limen_report_entry, get(), table.empty() ? nullptr : detail::c_text(table), all.size(), &name,
                         &kind);
            if (!name) return all;
            all.push_back({name, kind});
        }
    }

    std::string text() const { return lent(limen_report_text); }
    std::string json() const { return lent(limen_report_json); }

  private:
    template <class Function, class... Arguments> std::string lent(Function function, Arguments... arguments) const {
        const char *found = nullptr;
        detail::read(function, get(), arguments..., &found);
        return found ? found : "";
    }
};

namespace detail {

// An object with the report of the verb that made it.
template <class T, void (*Free)(T *)> class Reported : public Handle<T, Free> {
  public:
    // Empty, so that reading it throws, if the object was loaded or copied in.
    const Report &report() const noexcept { return report_; }

  private:
    friend Access;
    Report report_;
};

// Calls a C function whose last arguments receive a handle and a report.
template <class Object, class Function, class... Arguments>
Object run(Context &context, Function function, const Arguments &...arguments) {
    Raw<Object> *made = nullptr;
    limen_report *report = nullptr;
    limen_status status = function(context.get(), arguments..., &made, &report);
    std::unique_ptr<limen_report, void (*)(limen_report *)> until_adopted(report, limen_report_free);
    auto object = Access::adopt<Object>(made, status, context);
    Access::report(object) = Access::adopt<Report>(until_adopted.release(), status, context);
    return object;
}

} // namespace detail

#define LIMEN_AND_OPTIONS const std::string &options = "", Context &context = Context::of_this_thread()

// Rows of features, with optional labels and other columns.
class Data : public detail::Reported<limen_data, limen_data_free> {
  public:
    struct Entries {
        std::vector<std::size_t> rows, columns;
        std::vector<double> values;
    };

    static Data read(const std::string &path, LIMEN_AND_OPTIONS) {
        return detail::make<Data>(context, limen_data_read, detail::c_text(path), detail::c_text(options));
    }

    // Without `names`, columns are matched to a model by position.
    static Data from(MatrixView<double> x, const Strings &names = {}, LIMEN_AND_OPTIONS) {
        return of_matrix(limen_data_from_f64, x, names, options, context);
    }

    static Data from(MatrixView<float> x, const Strings &names = {}, LIMEN_AND_OPTIONS) {
        return of_matrix(limen_data_from_f32, x, names, options, context);
    }

    static Data from(const SparseView &x, const Strings &names = {}, LIMEN_AND_OPTIONS) {
        bool by_rows = x.compression == SparseView::by_rows;
        detail::require(x.starts.size == (by_rows ? x.rows : x.columns) + 1 && x.indices.size == x.values.size,
                        "a sparse matrix needs a start for each stored line and one more, and an index for each value");
        return detail::make<Data>(context, by_rows ? limen_data_from_csr : limen_data_from_csc, x.starts.data,
                                  x.indices.data, x.values.data, x.values.size, x.rows, x.columns,
                                  detail::Names(names, x.columns), nullptr, detail::c_text(options));
    }

    static Data from(const std::vector<Column> &columns, const Strings &names = {}, LIMEN_AND_OPTIONS) {
        detail::require(!columns.empty() && columns[0].size() > 0, "the data is empty");
        std::vector<std::vector<const char *>> texts(columns.size());
        std::vector<limen_column> lent;
        std::vector<std::int32_t> types;
        for (const auto &column : columns) {
            require_rows("column " + std::to_string(lent.size() + 1), column.size(), columns[0].size());
            lent.push_back(column.lend(texts[lent.size()]));
            types.push_back(column.type_);
        }
        return detail::make<Data>(context, limen_data_from_typed_columns, lent.data(), types.data(),
                                  detail::Names(names, lent.size()), lent.size(), columns[0].size(),
                                  detail::c_text(options));
    }

    // The same features, not copied, as in `with({labels}, "positive=bad")`.
    Data with(const Roles &roles, LIMEN_AND_OPTIONS) const {
        if (roles.times) {
            require_rows("`times`", roles.times->size(), rows());
            std::vector<const char *> texts;
            const limen_column times = roles.times->lend(texts);
            const Roles others{roles.labels, roles.weights, roles.groups, roles.ids, roles.counts};
            return detail::make<Data>(context, limen_data_with_time, get(), &times, roles.times->type_, rows())
                .with(others, options, context);
        }
        if (roles.counts) {
            detail::require(roles.counts->size() == rows(), "`counts` needs a number for each row");
            const Roles others{roles.labels, roles.weights, roles.groups, roles.ids};
            return with({{}, roles.counts}, "weight_type=count", context).with(others, options, context);
        }
        std::vector<const char *> texts[4];
        limen_column lent[4];
        auto lend = [&](int at, const std::optional<Column> &column, const char *name) -> const limen_column * {
            if (!column) return nullptr;
            require_rows(name, column->size(), rows());
            return &(lent[at] = column->lend(texts[at]));
        };
        const limen_column *weights = lend(3, roles.weights, "`weights`");
        detail::require(!weights || weights->numbers, "`weights` must be numbers");
        return detail::make<Data>(context, limen_data_with_roles, get(), lend(0, roles.labels, "`labels`"),
                                  weights ? weights->numbers : nullptr, lend(1, roles.groups, "`groups`"),
                                  lend(2, roles.ids, "`ids`"), rows(), detail::c_text(options));
    }

    std::size_t rows() const { return shape().first; }
    std::size_t features() const { return shape().second; }

    Matrix values() const {
        return {rows(), features(), detail::copy<double>(rows() * features(), limen_data_values, get())};
    }

    // For sparse data, the values that are not 0.
    Entries entries() const {
        std::size_t count = 0;
        detail::read(limen_data_entry_count, get(), &count);
        Entries all{std::vector<std::size_t>(count + 1), std::vector<std::size_t>(count + 1), {}};
        all.values = detail::copy<double>(count, limen_data_entries, get(), all.rows.data(), all.columns.data());
        all.rows.pop_back();
        all.columns.pop_back();
        return all;
    }

    // Rows of the table "classes" in `describe`, or -1.
    std::vector<std::int32_t> labels() const { return detail::copy<std::int32_t>(rows(), limen_data_labels, get()); }
    std::vector<double> weights() const { return detail::copy<double>(rows(), limen_data_weights, get()); }

    // After `resample`: each row's source, and its partner if it is synthetic or else -1.
    std::pair<std::vector<std::int64_t>, std::vector<std::int64_t>> origins() const {
        std::vector<std::int64_t> sources(rows());
        auto neighbors = detail::copy<std::int64_t>(rows(), limen_data_origins, get(), sources.data());
        return {std::move(sources), std::move(neighbors)};
    }

    Report describe(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_describe, get(), detail::c_text(options));
    }
    Report show(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_data_show, get(), detail::c_text(options));
    }

    // Returns its warnings.
    Strings save(const std::string &path, LIMEN_AND_OPTIONS) const {
        return context.check(limen_data_save(context.get(), get(), detail::c_text(path), detail::c_text(options)));
    }

  private:
    template <class Function, class T>
    static Data of_matrix(Function function, MatrixView<T> x, const Strings &names, const std::string &options,
                          Context &context) {
        detail::require(x.values.size > 0, "the data is empty");
        return detail::make<Data>(context, function, x.values.data, x.values.size, x.rows, x.columns, x.row_stride,
                                  x.column_stride, detail::Names(names, x.columns), nullptr, detail::c_text(options));
    }

    static void require_rows(const std::string &name, std::size_t found, std::size_t rows) {
        detail::require(found == rows, name + " has " + std::to_string(found) + " items for " + std::to_string(rows) +
                                           " rows; give one for each row");
    }

    std::pair<std::size_t, std::size_t> shape() const {
        std::pair<std::size_t, std::size_t> both;
        detail::read(limen_data_shape, get(), &both.first, &both.second);
        return both;
    }
};

// Scores and labels for rows.
class Predictions : public detail::Reported<limen_predictions, limen_predictions_free> {
  public:
    // Another tool's scores for two classes, larger meaning more positive. Classes are numbers.
    static Predictions from_scores(Span<double> scores, Span<double> truth, LIMEN_AND_OPTIONS) {
        return of_arrays(limen_predictions_from_scores, scores, truth, options, context);
    }

    static Predictions from_labels(Span<double> labels, Span<double> truth, LIMEN_AND_OPTIONS) {
        return of_arrays(limen_predictions_from_labels, labels, truth, options, context);
    }

    std::size_t rows() const { return shape().rows; }

    Strings classes() const {
        Strings names;
        for (const char *name = nullptr; names.size() < shape().classes; names.emplace_back(name)) {
            detail::read(limen_predictions_class, get(), names.size(), &name);
        }
        return names;
    }

    // With two classes one column, larger meaning more positive; with more, one for each class.
    Matrix scores() const { return matrix(shape().scores, limen_predictions_scores); }
    Matrix probabilities() const { return matrix(shape().classes, limen_predictions_probabilities); }
    // Positions in `classes`, or -1.
    std::vector<std::int32_t> labels() const {
        return detail::copy<std::int32_t>(rows(), limen_predictions_labels, get());
    }

    Report evaluate(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_evaluate, get(), detail::c_text(options));
    }
    Report calibration(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_calibration, get(), detail::c_text(options));
    }
    Report gains(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_gains, get(), detail::c_text(options));
    }
    Report benefit(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_benefit, get(), detail::c_text(options));
    }
    // These two write the file `out`.
    Report plot(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_predictions_plot, get(), detail::c_text(options));
    }
    Report html_report(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_predictions_html_report, get(), detail::c_text(options));
    }

    Report show(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_predictions_show, get(), detail::c_text(options));
    }

    void save(const std::string &path, LIMEN_AND_OPTIONS) const {
        context.check(limen_predictions_save(context.get(), get(), detail::c_text(path), detail::c_text(options)));
    }

  private:
    struct Shape {
        std::size_t rows = 0, scores = 0, classes = 0;
    };

    template <class Function>
    static Predictions of_arrays(Function function, Span<double> output, Span<double> truth, const std::string &options,
                                 Context &context) {
        detail::require(output.size == truth.size, "the tool's output and `truth` differ in length");
        return detail::make<Predictions>(context, function, output.data, truth.data, nullptr, truth.size,
                                         detail::c_text(options));
    }

    Shape shape() const {
        Shape all;
        detail::read(limen_predictions_shape, get(), &all.rows, &all.scores, &all.classes);
        return all;
    }

    template <class Function> Matrix matrix(std::size_t columns, Function function) const {
        return {rows(), columns, detail::copy<double>(rows() * columns, function, get())};
    }
};

// A fitted recipe.
class Model : public detail::Reported<limen_model, limen_model_free> {
  public:
    static Model read(const std::string &path, LIMEN_AND_OPTIONS) {
        return detail::make<Model>(context, limen_model_read, detail::c_text(path), detail::c_text(options));
    }

    static Model from_bytes(Span<std::uint8_t> bytes, Context &context = Context::of_this_thread()) {
        return detail::make<Model>(context, limen_model_from_bytes, bytes.data, bytes.size);
    }

    std::vector<std::uint8_t> bytes() const {
        const std::uint8_t *start = nullptr;
        std::size_t length = 0;
        detail::read(limen_model_to_bytes, get(), &start, &length);
        return {start, start + length};
    }

    Strings save(const std::string &path, LIMEN_AND_OPTIONS) const {
        return context.check(limen_model_save(context.get(), get(), detail::c_text(path), detail::c_text(options)));
    }

    Predictions predict(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::run<Predictions>(context, limen_predict, get(), data.get(), detail::c_text(options));
    }

    // Scores a file of any size into the file `out=`, as in `predict_file("loans.csv", "out='scores.csv'")`.
    Report predict_file(const std::string &path, LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_predict_file, get(), detail::c_text(path), detail::c_text(options));
    }

    // The code of a category's level in a raw row of this model: -1 if it never saw it, and NaN for empty text.
    double level_code(const std::string &column, const std::string &level,
                      Context &context = Context::of_this_thread()) const {
        double code = 0;
        context.check(
            limen_model_level_code(context.get(), get(), detail::c_text(column), detail::c_text(level), &code));
        return code;
    }

    // The score of one raw row of a two-class model, as limen_model_score gives it: with no allocation once warm.
    double score(Span<double> row, Context &context = Context::of_this_thread()) const {
        double value = 0;
        context.check(
            limen_model_score(context.get(), get(), row.data, 1, row.size, &value, 1, nullptr, 0, nullptr, 0));
        return value;
    }

    // Likewise its label, for any number of classes: a row of the table "classes" in `describe`.
    std::int32_t label(Span<double> row, Context &context = Context::of_this_thread()) const {
        std::int32_t value = 0;
        context.check(
            limen_model_score(context.get(), get(), row.data, 1, row.size, nullptr, 0, nullptr, 0, &value, 1));
        return value;
    }

    // These two take a sparse row, at the cost of its entries.
    double score(const SparseRow &row, Context &context = Context::of_this_thread()) const {
        double value = 0;
        score_sparse(row, &value, nullptr, context);
        return value;
    }

    std::int32_t label(const SparseRow &row, Context &context = Context::of_this_thread()) const {
        std::int32_t value = 0;
        score_sparse(row, nullptr, &value, context);
        return value;
    }

    Data transform(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::run<Data>(context, limen_transform, get(), data.get(), detail::c_text(options));
    }

    Report inspect(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_inspect, get(), detail::c_text(options));
    }
    Report describe(LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_model_describe, get(), detail::c_text(options));
    }

    Report explain(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_explain, get(), data.get(), detail::c_text(options));
    }
    Report importance(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_importance, get(), data.get(), detail::c_text(options));
    }
    Report drift(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_drift, get(), data.get(), detail::c_text(options));
    }
    Report html_report(const Data &data, LIMEN_AND_OPTIONS) const {
        return detail::make<Report>(context, limen_html_report, get(), data.get(), detail::c_text(options));
    }

    // As in `plot(data, "x=age y=income out='regions.svg'")`. Returns its warnings.
    Strings plot(const Data &data, LIMEN_AND_OPTIONS) const {
        return context.check(limen_plot(context.get(), get(), data.get(), detail::c_text(options)));
    }

  private:
    void score_sparse(const SparseRow &row, double *score, std::int32_t *label, Context &context) const {
        const std::size_t starts[] = {0, row.values.size};
        if (row.indices.size != starts[1]) throw Error(LIMEN_ERROR_ARGUMENT, "give one index for each value");
        context.check(limen_model_score_csr(context.get(), get(), starts, row.indices.data, row.values.data, starts[1],
                                            1, row.columns, score, 1, nullptr, 0, label, 1));
    }
};

// ---------------------------------------------------------------------------------------------------------- Verbs

inline Model fit(const Data &data, const std::string &recipe = "auto", LIMEN_AND_OPTIONS) {
    return detail::run<Model>(context, limen_fit, data.get(), detail::c_text(recipe), detail::c_text(options));
}

inline Model tune(const Data &data, const std::string &recipe = "auto", LIMEN_AND_OPTIONS) {
    return detail::run<Model>(context, limen_tune, data.get(), detail::c_text(recipe), detail::c_text(options));
}

inline Predictions cv(const Data &data, const std::string &recipe = "auto", LIMEN_AND_OPTIONS) {
    return detail::run<Predictions>(context, limen_cv, data.get(), detail::c_text(recipe), detail::c_text(options));
}

inline Predictions bootstrap(const Data &data, const std::string &recipe = "auto", LIMEN_AND_OPTIONS) {
    return detail::run<Predictions>(context, limen_bootstrap, data.get(), detail::c_text(recipe),
                                    detail::c_text(options));
}

// The rows that meet a `condition`, such as "age >= 30 and region in [east, south]".
inline Data filter(const Data &data, const std::string &condition, LIMEN_AND_OPTIONS) {
    return detail::run<Data>(context, limen_filter, data.get(), detail::c_text(condition), detail::c_text(options));
}

inline Data resample(const Data &data, const std::string &recipe, LIMEN_AND_OPTIONS) {
    return detail::run<Data>(context, limen_resample, data.get(), detail::c_text(recipe), detail::c_text(options));
}

// Takes a column as another tool's scores or labels, as in "column=risk threshold=0.2".
inline Predictions scores(const Data &data, LIMEN_AND_OPTIONS) {
    return detail::run<Predictions>(context, limen_scores, data.get(), detail::c_text(options));
}

// The training part and the test part.
inline std::pair<Data, Data> split(const Data &data, LIMEN_AND_OPTIONS) {
    // Even after a success, what the progress callback threw may pass through here.
    struct UntilAdopted {
        limen_data *made = nullptr;
        ~UntilAdopted() { limen_data_free(made); }
    } train;
    auto test = detail::run<Data>(context, limen_split, data.get(), detail::c_text(options), &train.made);
    return {detail::Access::adopt<Data>(std::exchange(train.made, nullptr), LIMEN_OK, context), std::move(test)};
}

// As in {{"svm", first}, {"bayes", second}}.
template <class Object> using Named = std::vector<std::pair<std::string, Object>>;

namespace detail {

// Calls `use` with the arrays of handles and names that C takes.
template <class Object, class Use> auto with_named(const Named<Object> &all, Use use) {
    require(!all.empty(), "there is nothing to work on; give at least one");
    std::vector<const Raw<Object> *> handles;
    std::vector<const char *> names;
    for (const auto &[name, object] : all) {
        handles.push_back(object.get());
        names.push_back(detail::c_text(name));
    }
    return use(handles.data(), names.data());
}

template <class Function>
Report on_predictions(Function function, const Named<Predictions> &all, const std::string &options, Context &context) {
    return with_named(all, [&](auto handles, auto names) {
        return make<Report>(context, function, handles, names, all.size(), detail::c_text(options));
    });
}

} // namespace detail

inline Report roc(const Named<Predictions> &all, LIMEN_AND_OPTIONS) {
    return detail::on_predictions(limen_roc, all, options, context);
}
inline Report pr(const Named<Predictions> &all, LIMEN_AND_OPTIONS) {
    return detail::on_predictions(limen_pr, all, options, context);
}
inline Report compare(const Named<Predictions> &all, LIMEN_AND_OPTIONS) {
    return detail::on_predictions(limen_compare, all, options, context);
}

// Draws data side by side, and returns its warnings.
inline Strings plot(const Named<Data> &all, LIMEN_AND_OPTIONS) {
    return detail::with_named(all, [&](auto handles, auto names) {
        return context.check(limen_data_plot(context.get(), handles, names, all.size(), detail::c_text(options)));
    });
}

inline Report help(const std::string &topic = "") {
    return detail::make<Report>(Context::of_this_thread(), limen_help, detail::c_text(topic));
}

#undef LIMEN_AND_OPTIONS

} // namespace limen

#endif
