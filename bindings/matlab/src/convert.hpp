// MATLAB's arrays as limen's values, and back. The .m code has checked the user's types; the checks here only keep a
// direct call of the gateway from crashing.
#pragma once

#include <limen.hpp>
#include <mex.h>

#include <algorithm>
#include <initializer_list>

namespace convert {

inline void require(bool holds, const std::string &message) {
    if (!holds) throw limen::Error(LIMEN_ERROR_ARGUMENT, message);
}

inline const mxArray *field(const mxArray *record, const char *name) {
    const mxArray *found = mxIsStruct(record) && !mxIsEmpty(record) ? mxGetField(record, 0, name) : nullptr;
    require(found, std::string("the request has no `") + name + "`");
    return found;
}

template <class T> limen::Span<T> items(const mxArray *array, mxClassID type) {
    require(array && mxGetClassID(array) == type && !mxIsComplex(array) && !mxIsSparse(array), "a wrong array type");
    return {static_cast<const T *>(mxGetData(array)), mxGetNumberOfElements(array)};
}

inline limen::Span<double> numbers(const mxArray *array) { return items<double>(array, mxDOUBLE_CLASS); }

inline std::string text(const mxArray *array) {
    auto letters = items<mxChar>(array, mxCHAR_CLASS);
    require(std::count(letters.data, letters.data + letters.size, 0) == 0, "text cannot hold char(0); remove it");
#ifdef HAVE_OCTAVE
    std::unique_ptr<char, void (*)(void *)> utf8(mxArrayToString(array), mxFree);
#else
    std::unique_ptr<char, void (*)(void *)> utf8(mxArrayToUTF8String(array), mxFree);
#endif
    require(utf8 || letters.size == 0, "some text could not be converted to UTF-8");
    return utf8 ? utf8.get() : "";
}

template <class Read> auto each(const mxArray *cells, Read read) {
    require(mxIsCell(cells), "a cell array is needed");
    std::vector<decltype(read(cells))> all;
    for (std::size_t at = 0; at < mxGetNumberOfElements(cells); at++) all.push_back(read(mxGetCell(cells, at)));
    return all;
}

// As as_column.m gives it.
inline limen::Column column(const mxArray *array, bool reads_strings) {
    if (!array || !mxIsStruct(array)) return numbers(array);
    if (mxGetFieldNumber(array, "seconds") >= 0) return limen::Column::dates(numbers(field(array, "seconds")));
    auto codes = items<std::int32_t>(field(array, "codes"), mxINT32_CLASS);
    limen::Column levels{{codes.data, codes.data + codes.size}, each(field(array, "levels"), text)};
    return reads_strings && mxIsLogicalScalarTrue(field(array, "are_strings")) ? limen::Column::strings(levels) : levels;
}

inline limen::SparseView sparse(const mxArray *x) {
    static_assert(sizeof(mwIndex) == sizeof(std::size_t));
    require(mxIsDouble(x) && !mxIsComplex(x), "a wrong array type");
    auto starts = reinterpret_cast<const std::size_t *>(mxGetJc(x));
    auto rows = reinterpret_cast<const std::size_t *>(mxGetIr(x));
    std::size_t width = mxGetN(x), count = starts[width];
    return {limen::SparseView::by_columns, mxGetM(x), width, {starts, width + 1}, {rows, count}, {mxGetPr(x), count}};
}

inline limen::Data features(const mxArray *x, const mxArray *rows, bool reads_strings, limen::Context &context) {
    const auto names = each(field(rows, "names"), text);
    auto from = [&](const auto &view) { return limen::Data::from(view, names, text(field(rows, "options")), context); };
    if (mxIsCell(x)) return from(each(x, [&](const mxArray *cell) { return column(cell, reads_strings); }));
    if (mxIsSparse(x)) return from(sparse(x));
    if (mxIsSingle(x)) return from(limen::column_major(items<float>(x, mxSINGLE_CLASS).data, mxGetM(x), mxGetN(x)));
    return from(limen::column_major(numbers(x).data, mxGetM(x), mxGetN(x)));
}

inline mxArray *array(const std::string &text) { return mxCreateString(text.c_str()); }

inline mxArray *array(const limen::Strings &texts) {
    mxArray *cells = mxCreateCellMatrix(texts.size(), 1);
    for (std::size_t at = 0; at < texts.size(); at++) mxSetCell(cells, at, array(texts[at]));
    return cells;
}

// A column of doubles. With `offset` 1, indices become MATLAB's.
template <class T> mxArray *array(const std::vector<T> &values, double offset = 0) {
    mxArray *column = mxCreateDoubleMatrix(values.size(), 1, mxREAL);
    std::transform(values.begin(), values.end(), mxGetPr(column), [&](T value) { return double(value) + offset; });
    return column;
}

inline mxArray *array(const limen::Matrix &matrix) {
    mxArray *made = mxCreateDoubleMatrix(matrix.rows, matrix.columns, mxREAL);
    double *cell = mxGetPr(made);
    for (std::size_t column = 0; column < matrix.columns; column++) {
        for (std::size_t row = 0; row < matrix.rows; row++) *cell++ = matrix(row, column);
    }
    return made;
}

inline mxArray *flags(const std::vector<double> &values) {
    if (std::any_of(values.begin(), values.end(), [](double value) { return value != value; })) return array(values);
    mxArray *column = mxCreateLogicalMatrix(values.size(), 1);
    std::copy(values.begin(), values.end(), mxGetLogicals(column));
    return column;
}

inline mxArray *record(std::initializer_list<std::pair<const char *, mxArray *>> fields) {
    std::vector<const char *> names;
    for (const auto &[name, value] : fields) names.push_back(name);
    mxArray *made = mxCreateStructMatrix(1, 1, int(names.size()), names.data());
    for (const auto &[name, value] : fields) mxSetField(made, 0, name, value);
    return made;
}

// A report's entries, or one table's columns, as names and values: a name need not be one that a field may have.
inline mxArray *entries(const limen::Report &report, const std::string &table = "") {
    auto value = [&](const limen::Report::Entry &entry) {
        if (entry.kind == LIMEN_TABLE) return entries(report, entry.name);
        if (entry.kind == LIMEN_TEXT) {
            return table.empty() ? array(report.string(entry.name)) : array(report.strings(table, entry.name));
        }
        auto found = table.empty() ? std::vector{report.number(entry.name)} : report.numbers(table, entry.name);
        return entry.kind == LIMEN_FLAG ? flags(found) : array(found);
    };
    const auto all = report.entries(table);
    limen::Strings names;
    mxArray *values = mxCreateCellMatrix(all.size(), 1);
    for (const auto &entry : all) {
        mxSetCell(values, names.size(), value(entry));
        names.push_back(entry.name);
    }
    return record({{"names", array(names)}, {"values", values}});
}

inline mxArray *array(const limen::Report &report) {
    return record({{"entries", entries(report)}, {"text", array(report.text())}});
}

} // namespace convert
