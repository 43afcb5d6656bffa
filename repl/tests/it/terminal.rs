//! The program on a pseudo-terminal of 80 columns, checked by what is on the screen.
#![cfg(unix)]

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use tempfile::TempDir;

/// Only so that a failing test ends.
const TIMEOUT: Duration = Duration::from_secs(120);
/// Work that would take hours.
const ENDLESS: &str = "cv d repeats=10000 with standardize | smote | mlp";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const CTRL_U: &str = "\x15";
const UP: &str = "\x1b[A";
const RIGHT: &str = "\x1b[C";

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// All that the program has written.
    written: String,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    fn start(home: &TempDir, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let size = PtySize { rows: 400, cols: 80, ..PtySize::default() };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_limen"));
        command.args(arguments);
        command.cwd(home.path());
        command.env_clear();
        command.env("HOME", home.path());
        [("TERM", "xterm")].iter().chain(variables).for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let (keys, emulator) =
            (pair.master.take_writer().unwrap(), vt100::Parser::new(size.rows, size.cols, 0));
        Self { child, keys, output, emulator, written: String::new(), _master: pair.master }
    }

    fn at_the_prompt(home: &TempDir, variables: &[(&str, &str)]) -> Self {
        let mut terminal = Self::start(home, &[], variables);
        terminal.wait_until(|terminal| terminal.typed() == "limen> ");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    fn row(&self) -> u16 {
        self.emulator.screen().cursor_position().0
    }

    /// The cursor's line, up to it.
    fn typed(&self) -> String {
        let (row, column) = self.emulator.screen().cursor_position();
        format!("{:1$}", self.emulator.screen().contents_between(row, 0, row, column), usize::from(column))
    }

    /// Returns whether the program wrote more.
    fn listen(&mut self) -> bool {
        let Ok(bytes) = self.output.recv_timeout(TIMEOUT) else { return false };
        self.emulator.process(&bytes);
        self.written += &String::from_utf8_lossy(&bytes);
        true
    }

    #[track_caller]
    fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) -> &mut Self {
        while !holds(self) {
            assert!(self.listen(), "the screen stayed at:\n{}", self.screen());
        }
        self
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|terminal| terminal.screen().contains(text))
    }

    /// Presses the `keys`, and waits for a fresh prompt.
    #[track_caller]
    fn finish_with(&mut self, keys: &str) -> &mut Self {
        let row = self.row();
        self.press(keys).wait_until(|terminal| terminal.row() > row && terminal.typed() == "limen> ")
    }

    #[track_caller]
    fn enter(&mut self, command: &str) -> &mut Self {
        self.finish_with(&format!("{command}\r"))
    }

    fn status(&mut self) -> portable_pty::ExitStatus {
        while self.listen() {}
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("my data")).unwrap();
    let loans = "loan size,2019,outcome\n1,2,paid\n2,3,paid\n3,1,paid late\n";
    std::fs::write(home.path().join("my data/loans.csv"), loans).unwrap();
    home
}

#[test]
fn a_newcomer_gets_to_a_report_by_typing_what_the_prompt_suggests() {
    let home = home();
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    for lead in ["Start with `", "next, try `", "next, try `"] {
        let screen = terminal.screen();
        terminal.enter(screen.rsplit_once(lead).unwrap().1.split_once('`').unwrap().0);
    }
    assert!(terminal.screen().contains("best_threshold") && !terminal.screen().contains("error"));
    assert!(terminal.enter("load xor").screen().contains("start the command with `data =`"));
    assert!(terminal.press(CTRL_D).status().success());
}

#[test]
fn tab_completes_every_kind_of_word() {
    let home = home();
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    terminal.enter("credit = load credit").enter("cub = fit credit with naive_bayes");
    let loans = "load \"my data/loans.csv\" header=true";
    for (keys, wanted) in [
        ("desc\t", "describe "),
        ("x = predict c\tc\t", "x = predict cub credit "),
        ("cv credit rep\t2 w\tstand\t | bor\t", "cv credit repeats=2 with standardize | borderline_smote"),
        ("fit credit with svm(c=1, k\ts\t", "fit credit with svm(c=1, kernel=sigmoid"),
        ("tune credit metric=av\t", "tune credit metric=average_precision"),
        ("plot cub credit x=dur\t", "plot cub credit x=duration"),
        ("fit credit with reweight(classes=[bad, g\t", "fit credit with reweight(classes=[bad, good"),
        ("importance cub credit features=[dur\t", "importance cub credit features=[duration"),
        ("help net_b\t", "help net_benefit "),
        ("help adas\t", "help adasyn "),
        ("load ye\t", "load yeast "),
        ("load m\ty\t\t", "load \"my data/loans.csv\" "),
        (&format!("{loans} ignore=[l\t, 2\t"), &format!("{loans} ignore=[\"loan size\", \"2019\"")),
        (&format!("{loans} label=3 positive='paid \t"), &format!("{loans} label=3 positive='paid late'")),
    ] {
        terminal.press(keys).wait_until(|terminal| terminal.typed() == format!("limen> {wanted}"));
        terminal.press(CTRL_U).wait_until(|terminal| terminal.typed() == "limen> ");
    }
}

#[test]
fn a_command_continues_on_the_next_line_and_comes_back_whole_in_the_next_session() {
    let home = home();
    let mut first = Terminal::at_the_prompt(&home, &[]);
    first
        .enter("d = load xor")
        .press("fit d with standardize |\r")
        .wait_until(|own| own.typed() == "   ... ");
    assert!(first.enter("naive_b\t").screen().contains(" standardize | naive_bayes"));
    first.press("fit d with svm(\r").wait_until(|own| own.typed() == "   ... ");
    assert!(first.finish_with(CTRL_C).press("quit\r").status().success());
    assert!(!cfg!(target_os = "linux") || home.path().join(".local/state/limen/history").is_file());
    Terminal::at_the_prompt(&home, &[])
        .press(UP)
        .press(UP)
        .wait_for("limen> fit d with standardize |\nnaive_bayes");
}

#[test]
fn words_have_colours_and_hints_say_what_comes_next() {
    let home = home();
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    terminal.press("pred").wait_for("limen> predict").press(RIGHT).wait_for("predict MODEL DATA");
    terminal.press(CTRL_U).press("fit d with smoot | smote(").wait_for("smote(k=5 ratio=1");
    let colour = |column| terminal.emulator.screen().cell(terminal.row(), column).unwrap().fgcolor();
    let [blue, red, cyan] = [4, 1, 6].map(vt100::Color::Idx);
    assert_eq!([7, 11, 18, 26].map(colour), [blue, vt100::Color::Default, red, cyan]);
}

#[test]
fn no_color_turns_off_every_style() {
    let home = home();
    let mut terminal = Terminal::at_the_prompt(&home, &[("NO_COLOR", "1")]);
    terminal
        .enter("d = load credit")
        .enter("fit d with svn")
        .press(ENDLESS)
        .press("\r")
        .wait_for("Ctrl-C stops");
    terminal.finish_with(CTRL_C);
    let is_style =
        |code: &str| code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m');
    assert!(
        terminal.screen().contains("try: fit d with svm") && !terminal.written.split("\x1b[").any(is_style)
    );
}

#[test]
fn long_work_shows_a_bar_and_ctrl_c_stops_it_and_keeps_the_session() {
    let home = home();
    std::fs::write(home.path().join("long.lim"), format!("d = {ENDLESS}\nnever = load xor")).unwrap();
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    terminal.enter("d = load credit").press("run long.lim\r").wait_for("cv [").wait_for("Ctrl-C stops");
    let screen = terminal.finish_with(CTRL_C).enter("list").screen();
    assert!(screen.contains("cancelled") && screen.contains("1000 by 20"), "{screen}");
    assert!(!screen.contains("Ctrl-C stops") && !screen.contains("never"), "{screen}");
}

#[test]
fn lines_that_are_typed_or_pasted_while_a_command_runs_are_not_lost() {
    let home = home();
    assert!(std::process::Command::new("mkfifo").arg(home.path().join("slow")).status().unwrap().success());
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    terminal
        .press("a = load slow\rb = load xor\r")
        .wait_for("Ctrl-C stops")
        .press("c = load credit\rlist\rhel");
    std::fs::write(home.path().join("slow"), "x,class\n1,a\n2,b\n").unwrap();
    let screen = terminal.wait_until(|terminal| terminal.typed() == "limen> hel").screen();
    assert!(["2 by 1", "4 by 2", "1000 by 20"].iter().all(|size| screen.contains(size)), "{screen}");
}

#[test]
fn ctrl_c_gives_the_prompt_back_from_work_that_never_reaches_a_checkpoint() {
    let home = home();
    assert!(std::process::Command::new("mkfifo").arg(home.path().join("silent")).status().unwrap().success());
    let mut terminal = Terminal::at_the_prompt(&home, &[]);
    terminal.enter("d = load credit").press("d = load silent\r").wait_for("Ctrl-C stops");
    let screen = terminal.finish_with(CTRL_C).enter("list").screen();
    assert!(screen.contains("cancelled") && screen.contains("1000 by 20"), "{screen}");
    assert!(terminal.press(CTRL_D).status().success());
}

#[test]
fn ctrl_c_during_save_leaves_the_old_file_and_nothing_else() {
    let home = home();
    let (folder, old) = (home.path().join("my data"), home.path().join("my data/loans.csv"));
    let (before, files) = (std::fs::read(&old).unwrap(), || folder.read_dir().unwrap().count());
    let commands =
        "d = load credit\nbig = resample d with oversample(ratio=2000)\nsave big 'my data/loans.csv'";
    let mut terminal = Terminal::start(&home, &["--json", "-e", commands], &[]);
    terminal.wait_for("\"resample\"");
    while files() == 1 {
        std::thread::yield_now();
    }
    assert!(terminal.press(CTRL_C).status().signal().is_some());
    assert!(files() == 1 && std::fs::read(&old).unwrap() == before);
}

#[test]
fn ctrl_c_ends_a_command_file_as_it_ends_any_program() {
    let home = home();
    let mut terminal =
        Terminal::start(&home, &["--keep-going", "-e", "d = load credit", "-e", ENDLESS, "-e", "list"], &[]);
    assert!(terminal.wait_for("Ctrl-C stops").press(CTRL_C).status().signal().is_some());
    assert!(!terminal.screen().contains("> list") && !terminal.screen().contains("Ctrl-C stops"));
}

#[test]
fn nothing_is_wider_than_the_terminal() {
    let home = home();
    let commands = [
        "help",
        "help load",
        "help examples",
        "d = load credit\ndescribe d\nshow d limit=2",
        "d = load credit\na = cv d fn_cost=5 with logistic\nb = cv d with naive_bayes\ncompare a b\nroc a b",
        "load credit label=nothing_of_the_kind",
        "load \"my data/loans.csv\"",
    ];
    for arguments in commands.map(|command| vec!["-e", command]).into_iter().chain([vec!["--help"]]) {
        let mut terminal = Terminal::start(&home, &arguments, &[]);
        terminal.status();
        let screen = terminal.emulator.screen();
        assert!(
            terminal.row() > 5 && !(0..terminal.row()).any(|row| screen.row_wrapped(row)),
            "{}",
            screen.contents()
        );
    }
}

/// No thread can have a stack of this size.
#[test]
fn when_no_thread_can_start_the_prompt_still_reports_and_ctrl_c_still_stops() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::at_the_prompt(&home, &[("RUST_MIN_STACK", "4000000000000000000")]);
    terminal.enter("d = load credit").wait_for("checking_status");
    let row = terminal.row();
    terminal.press(&format!("{ENDLESS}\r")).wait_until(|terminal| terminal.row() > row);
    terminal.press(CTRL_C).wait_for("cancelled").wait_until(|terminal| terminal.typed() == "limen> ");
    terminal.enter("list").wait_for("1000 by 20");
}
