// The one MEX function: [result, warnings, failure] = gateway(verb, settings, request, X).
//
// X is separate because Octave copies whatever is read from a struct.
// It raises nothing itself. A failure is returned, and call.m raises it once everything here has been cleaned up.
#include "convert.hpp"

#include <cstring>
#include <map>
#include <variant>

#ifdef HAVE_OCTAVE
#include <quit.h>
static bool interrupted() { return octave_interrupt_state > 0; }
#else
extern "C" bool utIsInterruptPending();
static bool interrupted() { return utIsInterruptPending(); }
#endif

namespace {

using namespace convert;
using limen::Data, limen::Model, limen::Predictions;

// MATLAB holds numbers that are never used twice, so a stale one is an error and not a wild pointer.
std::map<double, std::variant<Model, Predictions>> kept;
double last_id = 0;

template <class Object> mxArray *keep(const Object &object) {
    kept.emplace(++last_id, object);
    return mxCreateDoubleScalar(last_id);
}

template <class Object> Object find(const mxArray *id) {
    auto found = numbers(id).size == 1 && mxGetScalar(id) > 0 ? kept.find(mxGetScalar(id)) : kept.end();
    require(found != kept.end() && std::holds_alternative<Object>(found->second),
            "the object has been deleted, or comes from another process; make it again");
    return std::get<Object>(found->second);
}

struct Call {
    const mxArray *request, *x;
    limen::Context context;
    limen::Strings warnings = {};
    // Otherwise strings are levels, even if they spell dates or amounts.
    bool reads_strings = true;

    std::string string(const char *name) const { return text(field(request, name)); }
    std::string options() const { return string("options"); }
    template <class Object> Object subject() const { return find<Object>(field(request, "id")); }

    template <class Object> Object note(Object made) {
        warnings.insert(warnings.end(), made.warnings().begin(), made.warnings().end());
        return made;
    }

    Data unlabelled() { return note(features(x, field(request, "rows"), reads_strings, context)); }

    Data labelled() {
        const mxArray *rows = field(request, "rows"), *weights = field(rows, "weights"),
                      *counts = field(rows, "counts"), *groups = field(rows, "groups"), *time = field(rows, "time");
        limen::Roles roles{column(field(rows, "y"), false)};
        if (!mxIsEmpty(weights)) roles.weights = numbers(weights);
        if (!mxIsEmpty(counts)) roles.counts = numbers(counts);
        if (!mxIsEmpty(groups)) roles.groups = column(groups, false);
        if (!mxIsEmpty(time)) roles.times = column(time, true);
        return note(unlabelled().with(roles, text(field(rows, "positive")), context));
    }

    mxArray *give(const limen::Report &report) { return record({{"report", array(note(report))}}); }

    mxArray *give(const Predictions &made) {
        return record({{"report", array(note(made).report())}, {"id", keep(made)}});
    }

    mxArray *give(const Model &opened) {
        const auto about = note(opened).describe();
        return record({{"report", array(about)}, {"about", array(about)}, {"id", keep(opened)}});
    }
};

template <auto Verb> mxArray *train(Call &call) {
    const Data data = call.labelled();
    const Model model = call.note(Verb(data, call.string("recipe"), call.options(), call.context));
    return record({{"report", array(model.report())},
                   {"about", array(model.describe())},
                   {"codes", array(data.labels())},
                   {"id", keep(model)}});
}

template <auto Verb> mxArray *validate(Call &call) {
    return call.give(Verb(call.labelled(), call.string("recipe"), call.options(), call.context));
}

template <auto Verb> mxArray *on_predictions(Call &call) {
    const auto names = each(field(call.request, "names"), text);
    const auto all = each(field(call.request, "ids"), find<Predictions>);
    require(names.size() == all.size(), "each set of predictions needs a name");
    limen::Named<Predictions> named;
    for (const auto &name : names) named.emplace_back(name, all[named.size()]);
    return call.give(Verb(named, call.options(), call.context));
}

template <auto Method> mxArray *judge(Call &call) {
    return call.give((call.subject<Predictions>().*Method)(call.options(), call.context));
}

template <auto Method, auto Rows> mxArray *on_rows(Call &call) {
    return call.give((call.subject<Model>().*Method)((call.*Rows)(), call.options(), call.context));
}

mxArray *predict(Call &call) {
    const auto scored = call.note(call.subject<Model>().predict(call.unlabelled(), call.options(), call.context));
    const bool wants_probabilities = mxIsLogicalScalarTrue(field(call.request, "probabilities"));
    return record({{"labels", array(scored.labels(), 1)},
                   {"scores", array(scored.scores())},
                   {"probabilities", array(wants_probabilities ? scored.probabilities() : limen::Matrix{})}});
}

// The rows are given as to limen_model_score_csr, with doubles for the indices.
mxArray *predict_raw(Call &call) {
    auto positions = [&](const char *name) {
        const auto all = numbers(field(call.request, name));
        const auto is_position = [](double own) { return own >= 0 && own < 1e15; };
        require(std::all_of(all.data, all.data + all.size, is_position), "a wrong index");
        return std::vector<std::size_t>(all.data, all.data + all.size);
    };
    const auto starts = positions("starts"), indices = positions("indices"), shape = positions("shape");
    const auto values = numbers(field(call.request, "values"));
    require(shape.size() == 3 && starts.size() > 1 && indices.size() == values.size, "a wrong sparse matrix");
    const std::size_t rows = starts.size() - 1;
    limen::Matrix scores{rows, shape[1], std::vector<double>(rows * shape[1])};
    limen::Matrix probabilities{rows, shape[2], std::vector<double>(rows * shape[2])};
    std::vector<std::int32_t> labels(rows);
    call.context.check(limen_model_score_csr(
        call.context.get(), call.subject<Model>().get(), starts.data(), indices.data(), values.data, values.size, rows,
        shape[0], scores.values.data(), scores.values.size(), shape[2] ? probabilities.values.data() : nullptr,
        probabilities.values.size(), labels.data(), rows));
    return record({{"labels", array(labels, 1)}, {"scores", array(scores)}, {"probabilities", array(probabilities)}});
}

mxArray *predict_file(Call &call) {
    return call.give(call.subject<Model>().predict_file(call.string("path"), call.options(), call.context));
}

mxArray *resample(Call &call) {
    call.reads_strings = false;
    const Data data = call.note(limen::resample(call.labelled(), call.string("recipe"), call.options(), call.context));
    const auto [sources, neighbors] = data.origins();
    const auto types = data.report().strings("columns", "type");
    const bool has_levels = std::count(types.begin(), types.end(), "category") > 0;
    const bool is_sparse = mxIsSparse(call.x);
    const auto stored = is_sparse ? data.entries() : Data::Entries{};
    return record({{"report", array(data.report())},
                   {"values", is_sparse ? array(stored.values) : array(data.values())},
                   {"i", array(stored.rows, 1)},
                   {"j", array(stored.columns, 1)},
                   {"shown", has_levels ? entries(data.show("limit=all"), "rows") : array("")},
                   {"weights", array(data.weights())},
                   {"source", array(sources, 1)},
                   {"neighbor", array(neighbors, 1)}});
}

mxArray *plot(Call &call) {
    for (auto &warning : call.subject<Model>().plot(call.labelled(), call.options(), call.context)) {
        call.warnings.push_back(std::move(warning));
    }
    return nullptr;
}

mxArray *save(Call &call) {
    call.warnings = call.subject<Model>().save(call.string("path"), call.options(), call.context);
    return nullptr;
}

mxArray *to_bytes(Call &call) {
    const auto bytes = call.subject<Model>().bytes();
    mxArray *made = mxCreateNumericMatrix(bytes.size(), 1, mxUINT8_CLASS, mxREAL);
    std::memcpy(mxGetData(made), bytes.data(), bytes.size());
    return record({{"bytes", made}});
}

mxArray *from_bytes(Call &call) {
    return call.give(Model::from_bytes(items<std::uint8_t>(field(call.request, "bytes"), mxUINT8_CLASS)));
}

mxArray *release(Call &call) {
    const auto id = numbers(field(call.request, "id"));
    if (id.size == 1 && *id.data > 0) kept.erase(*id.data);
    return record({{"kept", mxCreateDoubleScalar(double(kept.size()))}});
}

const std::map<std::string, mxArray *(*)(Call &)> verbs = {
    {"fit", train<limen::fit>},
    {"tune", train<limen::tune>},
    {"cv", validate<limen::cv>},
    {"bootstrap", validate<limen::bootstrap>},
    {"roc", on_predictions<limen::roc>},
    {"pr", on_predictions<limen::pr>},
    {"compare", on_predictions<limen::compare>},
    {"predict", predict},
    {"predict_raw", predict_raw},
    {"predict_file", predict_file},
    {"resample", resample},
    {"test", on_rows<&Model::predict, &Call::labelled>},
    {"plot", plot},
    {"save", save},
    {"to_bytes", to_bytes},
    {"from_bytes", from_bytes},
    {"release", release},
    {"load", [](Call &call) { return call.give(Model::read(call.string("path"))); }},
    {"inspect", [](Call &call) { return call.give(call.subject<Model>().inspect()); }},
    {"scores", [](Call &call) { return call.give(limen::scores(call.labelled(), call.options(), call.context)); }},
    {"evaluate", judge<&Predictions::evaluate>},
    {"calibration", judge<&Predictions::calibration>},
    {"gains", judge<&Predictions::gains>},
    {"benefit", judge<&Predictions::benefit>},
    {"plot_predictions", judge<&Predictions::plot>},
    {"predictions_html_report", judge<&Predictions::html_report>},
    {"explain", on_rows<&Model::explain, &Call::unlabelled>},
    {"drift", on_rows<&Model::drift, &Call::unlabelled>},
    {"reasons", on_rows<&Model::predict, &Call::unlabelled>},
    {"importance", on_rows<&Model::importance, &Call::labelled>},
    {"html_report", on_rows<&Model::html_report, &Call::labelled>},
    {"show", [](Call &call) { return call.give(call.subject<Predictions>().show("limit=all")); }},
    {"help", [](Call &call) { return call.give(limen::help(call.string("topic"))); }},
};

} // namespace

void mexFunction(int output_count, mxArray *outputs[], int input_count, const mxArray *inputs[]) {
    if (input_count != 4 || output_count != 3) mexErrMsgIdAndTxt("limen:argument", "this function is limen's own");
    // `clear all` must not unload the models that live objects stand for. Octave's mexIsLocked takes milliseconds.
    static bool is_locked = false;
    if (!std::exchange(is_locked, true)) mexLock();
    mxArray *result = nullptr, *failure = nullptr;
    limen::Strings warnings;
    auto fail = [&](limen_status status, const char *message) {
        failure = record({{"status", mxCreateDoubleScalar(status)}, {"message", array(message)}});
    };
    try {
        const auto verb = verbs.find(text(inputs[0]));
        require(verb != verbs.end(), "there is no such verb");
        Call call{inputs[2], inputs[3], limen::Context(text(inputs[1]))};
        call.context.on_progress([](double) { return !interrupted(); });
        result = verb->second(call);
        warnings = std::move(call.warnings);
    } catch (const limen::Error &error) {
        fail(error.status(), error.what());
    } catch (const std::bad_alloc &) {
        fail(LIMEN_ERROR_LIMIT, "there is not enough memory; try fewer rows");
    }
    outputs[0] = result ? result : mxCreateDoubleMatrix(0, 0, mxREAL);
    outputs[1] = array(warnings);
    outputs[2] = failure ? failure : mxCreateDoubleMatrix(0, 0, mxREAL);
}
