//! Verbs about the session itself.

use limen::internal::{did_you_mean, nearest_keyword, synonym_of};
use limen::{Report, Table};

use super::vocabulary;
use super::{Action, Operand, Outcome, VERBS, Verb, only_report, reject_options};
use crate::command::Command;
use crate::error::CommandError;
use crate::examples;
use crate::state::Session;
use crate::state::objects::Object;

const EXAMPLES: &str = "examples";
const STEPS: &str = "steps";

pub const SET: Verb = Verb {
    name: "set",
    example: "set seed=7 threads=4",
    summary: "Changes or reports the seed, the threads and the memory limit.",
    operands: &[],
    count: 0..=0,
    run: Action::Session(|session, command| {
        only_report(limen::set(&mut session.context, command.options())?)
    }),
};

pub const LIST: Verb = Verb {
    name: "list",
    example: "list",
    summary: "Lists the named objects.",
    operands: &[],
    count: 0..=0,
    run: Action::Session(list),
};

pub const HELP: Verb = Verb {
    name: "help",
    example: "help svm",
    summary: "Explains a verb, a step, an option, a name in a report, or a subject such as `imbalance`. `help steps` sums up each step, and `help examples` lists what is built in.",
    operands: &[Operand::Topic],
    count: 0..=1,
    run: Action::Session(help),
};

pub const QUIT: Verb = Verb {
    name: "quit",
    example: "quit",
    summary: "Leaves.",
    operands: &[],
    count: 0..=0,
    run: Action::Session(|session, command| {
        reject_options(command)?;
        session.has_quit = true;
        only_report(Report::new())
    }),
};

fn list(session: &mut Session, command: &Command) -> Outcome {
    reject_options(command)?;
    let about = |object: &Object| match object {
        Object::Data(data) => format!("{} by {}", data.rows(), data.features()),
        Object::Model(model) => model.recipe().into(),
        Object::Predictions(predictions) => {
            format!("{} rows, {} classes", predictions.rows(), predictions.classes().len())
        }
    };
    let objects = Table::new()
        .with_column("name", session.objects.iter().map(|(name, _)| name))
        .with_column("kind", session.objects.iter().map(|(_, object)| object.kind().noun()))
        .with_column("about", session.objects.iter().map(|(_, object)| about(object)))
        .in_full();
    only_report(Report::new().with_table("objects", objects))
}

fn help(_: &mut Session, command: &Command) -> Outcome {
    reject_options(command)?;
    let Some(word) = command.operands.first() else { return only_report(overview()?) };
    let topic = word.content();
    if topic == STEPS {
        return only_report(limen::help("")?);
    }
    if topic == EXAMPLES {
        return only_report(Report::new().with_table("examples", examples()));
    }
    let known = topics();
    let known = || known.iter().map(String::as_str);
    let meant = known().find(|&own| own == topic).or_else(|| synonym_of(&topic, known())).unwrap_or(&topic);
    let Some(verb) = super::find(meant) else {
        return only_report(limen::help(meant).map_err(|error| {
            let remedy =
                nearest_keyword(meant, known()).map(did_you_mean).or(error.remedy().map(String::from));
            CommandError::new(error.message()).try_this(remedy.unwrap_or_default()).at(word.span())
        })?);
    };
    let report = Report::new()
        .with_value("verb", verb.name)
        .with_value("summary", verb.summary)
        .with_value("example", verb.example);
    let options = limen::help(verb.name).unwrap_or_default();
    let report =
        options.values().fold(report, |report, (name, value)| report.with_value(name, value.clone()));
    only_report(options.tables().fold(report, |report, (name, table)| report.with_table(name, table.clone())))
}

fn overview() -> Result<Report, CommandError> {
    let verbs = Table::new()
        .with_column("verb", VERBS.iter().map(|verb| verb.name))
        .with_column("summary", VERBS.iter().map(|verb| verb.summary));
    let (all, mut by_kind) = (limen::help("")?, indexmap::IndexMap::<String, Vec<String>>::new());
    let [kinds, names] =
        ["kind", "step"].map(|column| vocabulary::texts(&all, STEPS, column).into_iter().flatten());
    kinds.zip(names).for_each(|(kind, name)| by_kind.entry(kind).or_default().push(name));
    let steps = Table::new()
        .with_column("kind", by_kind.keys())
        .with_column("steps", by_kind.values().map(|names| names.join(", ")));
    let forms = Table::new().with_column("part", ["command", "recipe", "example"]).with_column(
        "form",
        [
            "NAME = VERB OBJECT OPTION=VALUE with RECIPE",
            "transforms and samplers | one learner | decisions",
            "scored = cv data folds=5 with standardize | smote(k=3) | svm",
        ],
    );
    Ok(Report::new()
        .with_table("verbs", verbs.in_full())
        .with_table(STEPS, steps)
        .with_table("syntax", forms))
}

/// All that there is help on.
pub fn topics() -> Vec<String> {
    let all: indexmap::IndexSet<&str> =
        super::names().chain([EXAMPLES, STEPS]).chain(limen::help_topics()).collect();
    all.into_iter().map(String::from).collect()
}

fn examples() -> Table {
    let data = examples::DATA.iter().map(|example| (format!("data = load {}", example.name), example.about));
    let scripts = examples::SCRIPTS.iter().map(|example| (format!("run {}", example.name), example.about));
    let (commands, abouts): (Vec<_>, Vec<_>) = data.chain(scripts).unzip();
    Table::new().with_column("command", commands).with_column("about", abouts)
}
