//! Replays transcripts of the debugger and of the REPL's help: those of the manual at a terminal, and
//! those under `tests/debugger/` through a pipe, in both tiers and under stress.
//!
//! A page is Markdown. A block of Scheme that starts with `;; NAME` is that file. A `console` block
//! is a command and all that the screen shows, in which `...` stands for any text or lines.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::harness;
use crate::terminal::Terminal;
use crate::tutorial::matches;

const MODES: [&str; 4] = [
    "--jit=off",
    "--jit=always",
    "--jit=off --gc-stress=1",
    "--jit=always --gc-stress=3 --capture-stress",
];

/// The prompt of a line, and what was typed after it.
fn typed(line: &str) -> Option<(&str, &str)> {
    let end = line.find("> ")? + 2;
    let prompt = line[..end - 2].trim_end_matches("break").trim_end();
    let is_prompt = prompt.is_empty() || prompt.starts_with('(') && prompt.ends_with(')');
    (is_prompt && !line.starts_with(' ')).then(|| line.split_at(end))
}

/// Gives `check` each command of a page, with the screen that should follow.
fn each_session(page: &str, mode: &str, check: impl Fn(Command, &str)) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(root.join(page)).unwrap();
    let (folder, mut sessions) = (tempfile::tempdir().unwrap(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        if let Some(file) = block.strip_prefix("scheme\n;; ") {
            let path = folder.path().join(file.lines().next().unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!(";; {file}")).unwrap();
        } else if let Some(session) = block.strip_prefix("console\n$ mscheme") {
            let (arguments, screen) = session.split_once('\n').unwrap();
            let mut command = harness::mscheme();
            command.args(mode.split_whitespace().chain(arguments.split_whitespace()));
            command.current_dir(&folder);
            check(command, screen);
            sessions += 1;
        }
    }
    assert!(sessions > 0);
}

#[track_caller]
fn assert_shows(command: &str, screen: &str, expected: &str) {
    let whole_lines = |text: &str, count| String::from_iter(text.split_inclusive('\n').take(count));
    let fits = |&count: &usize| matches(&(whole_lines(expected, count) + "...\n"), screen);
    if !matches(expected, screen) {
        let good = (0..=expected.lines().count()).take_while(fits).last();
        let line = expected.lines().nth(good.unwrap_or(0)).unwrap_or("its end");
        panic!("{command} printed\n{screen}\nwhich does not fit the transcript at: {line}");
    }
}

fn through_a_pipe(page: &str) {
    for mode in MODES {
        each_session(
            &format!("tests/debugger/{page}"),
            mode,
            |mut command, screen| {
                let (mut input, mut expected) = (String::new(), String::new());
                for line in screen.split_inclusive('\n') {
                    match typed(line) {
                        Some((_, text)) => input += text,
                        None => expected += line,
                    }
                }
                let [keys, display] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
                fs::write(&keys, input).unwrap();
                command.stdin(File::open(&keys).unwrap());
                command.stdout(display.as_file().try_clone().unwrap());
                command.stderr(display.as_file().try_clone().unwrap());
                let status = harness::wait(&mut command.spawn().unwrap());
                let shown = fs::read_to_string(&display).unwrap();
                assert_shows(&format!("{command:?}"), &shown, &expected);
                assert!(matches!(status.code(), Some(0 | 1 | 70)), "{status}");
            },
        );
    }
}

#[test]
fn frames_and_variables() {
    through_a_pipe("frames.md");
}

#[test]
fn breaks_and_stepping() {
    through_a_pipe("breaks.md");
}

#[test]
fn going_on_from_errors() {
    through_a_pipe("returning.md");
}

#[test]
fn names_and_libraries() {
    through_a_pipe("names.md");
}

#[test]
fn the_manuals_transcripts_on_a_dumb_terminal() {
    each_session("docs/debugger.md", "", |command, expected| {
        let name = format!("{command:?}");
        let (mut terminal, mut screen) = (Terminal::dumb(command), String::new());
        for (prompt, text) in expected.lines().filter_map(typed) {
            screen += &format!("{}{prompt}{text}\n", terminal.until_prompt(prompt));
            terminal.press(&format!("{text}\n"));
        }
        screen += terminal.until_it_leaves().trim_end_matches("> \n");
        assert_shows(&name, &screen, expected);
    });
}

/// Loops, closures, continuations, winds, handlers, values and a wide frame.
const VARIED: &str = "
(define log '())
(define (note x) (set! log (cons x log)) x)
(define (walker tree)
  (define return #f)
  (define (walk t) (if (pair? t) (for-each walk t) (call/cc (lambda (k) (set! next k) (return t)))))
  (define next (lambda (_) (walk tree) (return 'end)))
  (lambda () (call/cc (lambda (k) (set! return k) (next #f)))))
(define (wide a b c d e f g h i j k l m n o p q r s t u v w x y z)
  (let-values (((q r) (floor/ (note z) b))) (list a (* 1.5 q) r y)))
(define (main)
  (let ((next (walker '(1 (2 3) 4))))
    (do ((x (next) (next)) (sum 0 (+ sum x))) ((eq? x 'end) (note sum))
      (case x
        ((1) (note (apply wide (iota 26 1))))
        ((2) (guard (e ((not (string? e)) (note e)))
               (dynamic-wind (lambda () (note 'in)) (lambda () (raise 'up)) (lambda () (note 'out)))))
        (else (let loop ((i 0)) (set! i (+ i 1)) (if (< i x) (loop i) (note i)))))))
  (cons 'log (reverse log)))
";

/// Seeded walks, in which every frame is looked at on the way.
#[test]
fn no_way_of_stepping_changes_what_a_program_does() {
    let commands = [
        ",step",
        ",step",
        ",step",
        ",next",
        ",finish",
        ",up",
        ",break note",
        ",delete",
    ];
    const WALKS: usize = 5;
    let mut state = 1_u32;
    for mode in MODES {
        let mut input = VARIED.to_owned();
        for _ in 0..WALKS {
            input += "(set! log '())\n,break main\n(main)\n,break walk\n";
            for _ in 0..30 {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                input += &format!("{}\n,locals\n", commands[state as usize >> 29]);
            }
            input += ",delete\n,continue\n";
        }
        let shown = harness::run(harness::mscheme().args(mode.split(' ')), input.as_bytes()).stdout;
        let result = "\n(log 26 (1 19.5 0 25) in out up 3 4 10)\n";
        assert!(
            shown.matches(result).count() == WALKS && shown.matches("\nin ").count() > 20,
            "{mode}\n{shown}"
        );
    }
}

#[test]
fn a_frame_is_finished_above_more_frames_than_a_stop_holds() {
    let input = "(define (down n) (if (= n 0) (begin (break) 0) (+ 1 (down (- n 1)))))
(down 600000)
,finish
,finish
,continue";
    let shown = harness::run(&mut harness::mscheme(), input.as_bytes()).stdout;
    assert!(
        shown.contains("returned 1 to down") && shown.ends_with("600000\n"),
        "{shown}"
    );
}

#[test]
fn results_and_frames_give_way_when_the_heap_is_short() {
    let keeping = "(define (fail v) (car v)) (fail (make-vector 500000 0))\n";
    let input = format!(
        "{keeping}{}'done",
        "(let ((v (make-vector 500000 0))) (lambda () v))\n".repeat(30)
    );
    let outcome = harness::run(harness::mscheme().arg("--heap-limit=32M"), input.as_bytes());
    assert_eq!(
        outcome.stderr.matches("error:").count(),
        1,
        "{}",
        outcome.stderr
    );
    assert!(outcome.stdout.ends_with("done\n"));
}
