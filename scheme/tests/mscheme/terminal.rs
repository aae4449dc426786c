//! The REPL, driven through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::harness;

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
const LEFT: &str = "\x1b[D";
/// The editor turns on bracketed paste when it is ready for keys, and turns it off after an entry.
const EDITING: &str = "\x1b[?2004h";
const ENTERED: &str = "\x1b[?2004l";

pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: String,
}

fn open_pseudo_terminal() -> (File, OwnedFd) {
    let (mut near, mut far) = (0, 0);
    let size = libc::winsize {
        ws_row: 50,
        ws_col: 200,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: the pointers are valid or null, and on success both descriptors are new and ours.
    unsafe {
        assert_eq!(
            libc::openpty(&mut near, &mut far, null_mut(), null(), &size),
            0
        );
        (File::from_raw_fd(near), OwnedFd::from_raw_fd(far))
    }
}

impl Terminal {
    fn start() -> Terminal {
        Terminal::with(Path::new("/dev/null"), "")
    }

    fn with(history: &Path, no_colour: &str) -> Terminal {
        let mut command = harness::mscheme();
        command
            .env("NO_COLOR", no_colour)
            .env("MSCHEME_HISTORY", history);
        Terminal::editing(command)
    }

    fn editing(mut command: Command) -> Terminal {
        command.env("TERM", "xterm");
        let mut terminal = Terminal::running(command, open_pseudo_terminal());
        terminal.until(EDITING);
        terminal
    }

    /// As Emacs makes one, which does not echo.
    pub fn dumb(mut command: Command) -> Terminal {
        command
            .env("TERM", "dumb")
            .env("MSCHEME_HISTORY", "/dev/null");
        let (keyboard, far) = open_pseudo_terminal();
        // SAFETY: the descriptor is open, and the first call fills in the modes.
        unsafe {
            let mut modes = std::mem::zeroed();
            libc::tcgetattr(far.as_raw_fd(), &mut modes);
            modes.c_lflag &= !libc::ECHO;
            libc::tcsetattr(far.as_raw_fd(), libc::TCSANOW, &modes);
        }
        Terminal::running(command, (keyboard, far))
    }

    fn running(mut command: Command, (keyboard, far): (File, OwnedFd)) -> Terminal {
        command.stdin(far.try_clone().unwrap());
        command.stdout(far.try_clone().unwrap()).stderr(far);
        // SAFETY: both calls are async-signal-safe. They make Ctrl-C reach the child as a signal.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            });
        }
        let (sender, screen) = mpsc::channel();
        let mut display = keyboard.try_clone().unwrap();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        Terminal {
            child: command.spawn().unwrap(),
            keyboard,
            screen,
            unread: String::new(),
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// What the screen receives before `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.split_once(text) {
                let before = before.replace('\r', "");
                self.unread = after.to_owned();
                return before;
            }
            match self.screen.recv_timeout(harness::PATIENCE / 5) {
                Ok(bytes) => self.unread += &String::from_utf8_lossy(&bytes),
                Err(_) => panic!("expected {text:?} in {:?}", self.unread),
            }
        }
    }

    /// What a dumb terminal receives before a prompt at the start of a line.
    #[track_caller]
    pub fn until_prompt(&mut self, prompt: &str) -> String {
        self.unread.insert(0, '\n');
        (self.until(&format!("\n{prompt}")) + "\n")[1..].to_owned()
    }

    /// Ends the input, and returns all that is still to be read.
    pub fn until_it_leaves(mut self) -> String {
        self.press(CTRL_D);
        harness::wait(&mut self.child);
        let rest = Vec::from_iter(self.screen.iter().flatten());
        format!("{}{}", self.unread, String::from_utf8_lossy(&rest)).replace('\r', "")
    }

    /// What is printed between an entry and the next prompt.
    #[track_caller]
    fn answer(&mut self) -> String {
        self.until(ENTERED);
        self.until(EDITING).trim().to_owned()
    }

    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.answer()
    }

    fn leave(mut self) {
        self.press(CTRL_D);
        assert_eq!(harness::wait(&mut self.child).code(), Some(0));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn prints_values_and_survives_errors_and_end_of_file_objects() {
    let mut terminal = Terminal::start();
    assert_eq!(terminal.enter("(define x 20)"), "");
    assert!(terminal.enter("(car x)").contains("repl:2:1:"));
    assert!(terminal.enter("(eof-object)").contains("eof"));
    assert!(terminal.enter(")").contains("nothing to close"));
    assert_eq!(terminal.enter("(display 'a) (+ x 1)"), "a\n$2 = 21");
    terminal.leave();
}

#[test]
fn an_unfinished_form_continues_on_an_indented_line() {
    let mut terminal = Terminal::start();
    terminal.press("(define (f x)\r(* x\r");
    terminal.until("(define (f x)\r\n    (* x\r\n       ");
    assert_eq!(terminal.enter("2))"), "");
    assert_eq!(terminal.enter(&format!("(f 2){LEFT}1")), "$1 = 42");
    assert_eq!(terminal.enter("(string-length \"a\rb\")"), "$2 = 3");
}

#[test]
fn several_forms_can_be_pasted() {
    let mut terminal = Terminal::start();
    let text = "(define a\r\t1)\r(+ a 1)\r(+ a 2)";
    assert_eq!(
        terminal.enter(&format!("\x1b[200~{text}\x1b[201~")),
        "$1 = 2\n$2 = 3"
    );
    // A terminal without bracketed paste sends the same as very fast typing.
    assert_eq!(terminal.enter(text), "");
    assert_eq!([terminal.answer(), terminal.answer()], ["$3 = 2", "$4 = 3"]);
}

#[test]
fn tab_completes_names_and_commands() {
    let mut terminal = Terminal::start();
    terminal.enter("(define quite-unusual 5)");
    assert_eq!(
        terminal.enter("(exact-integer-sq\t quite-\t)"),
        "$1 = 2\n$2 = 1"
    );
    assert!(terminal.enter(",he\t").contains(",disassemble"));
}

#[test]
fn colour_marks_brackets_and_errors_unless_it_is_refused() {
    let mut terminal = Terminal::start();
    terminal.press("(car (+ 1)");
    terminal.until("(car \x1b[1;34m(\x1b[0m+ 1)");
    assert!(terminal.enter(")").contains("\x1b[1;31merror:"));

    let mut terminal = Terminal::with(Path::new("/dev/null"), "1");
    terminal.press("(car (+ 1))\r");
    let shown = terminal.until(EDITING);
    assert!(shown.contains("error: car") && !shown.contains("\x1b[1"));
}

#[test]
fn history_is_kept_between_runs() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join("history");
    let mut terminal = Terminal::with(&history, "");
    terminal.enter("(* 6\r7)");
    terminal.leave();
    assert_eq!(Terminal::with(&history, "").enter(UP), "$1 = 42");
}

#[test]
fn history_outlives_a_byte_that_is_not_text() {
    let history = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&history, b"#V2\n1\n\"caf\xe9\"\n(* 6 7)\n").unwrap();
    let mut terminal = Terminal::with(history.path(), "");
    assert_eq!(terminal.enter(UP), "$1 = 42");
    terminal.enter("2");
    terminal.leave();
    let saved = std::fs::read_to_string(&history).unwrap();
    assert_eq!(saved, "#V2\n1\n\"caf\u{fffd}\"\n(* 6 7)\n2\n");
}

/// The file is as commit 091daa3 writes it.
#[test]
fn history_of_format_1_opens_whole() {
    let history = tempfile::NamedTempFile::new().unwrap();
    let stored = "#V2\n\"λ\"\n(+ 40\\n   (string-length \"\\\\t\\\\n\"))\n";
    std::fs::write(&history, stored).unwrap();
    let mut terminal = Terminal::with(history.path(), "");
    assert!(terminal.enter(UP).ends_with("$1 = 42"));
    terminal.enter("2");
    terminal.leave();
    let saved = std::fs::read_to_string(&history).unwrap();
    assert_eq!(saved, format!("{stored}2\n"));
}

#[test]
fn a_request_to_end_is_heard_at_the_prompt() {
    let mut terminal = Terminal::start();
    // SAFETY: sending a signal to our own child touches no memory.
    unsafe { libc::kill(terminal.child.id() as libc::pid_t, libc::SIGTERM) };
    let status = harness::wait(&mut terminal.child);
    assert_eq!(status.signal(), Some(libc::SIGTERM));
}

#[test]
fn ctrl_c_stops_any_loop_and_definitions_survive() {
    let mut terminal = Terminal::start();
    terminal.enter("(define kept 1) (define (go) (write (* 111 111)) (newline))");
    terminal.enter("(define-syntax spin (syntax-rules () ((_) (spin))))");
    terminal.enter("(define-macro (think) (let loop () (loop)))");
    for endless in [
        "(let loop () (loop))",
        "(let loop () (guard (e (#t (loop))) (do () (#f))))",
        "(spin)",
        "(think)",
        "(read)",
        "(member (iota 999999) (make-list 999999 (iota 999998)))",
        "(guard (e (#t e)) (gcd (random (expt 2 99999999)) (random (expt 2 99999999))))",
    ] {
        terminal.press(&format!("(go) {endless} (set! kept 2)\r"));
        terminal.until("12321");
        thread::sleep(std::time::Duration::from_millis(30));
        terminal.press(CTRL_C);
        assert!(terminal.until(EDITING).contains("interrupted"), "{endless}");
    }
    terminal.press(&format!("(set! kept{CTRL_C}"));
    terminal.answer();
    assert_eq!(terminal.enter("kept"), "$1 = 1");
}

#[test]
fn commands() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a file.scm");
    std::fs::write(
        &file,
        "(define (down n) (+ 1 (if (= n 0) (car n) (down (- n 1)))))",
    )
    .unwrap();
    let mut terminal = Terminal::start();
    assert_eq!(terminal.enter(&format!(",load {}", file.display())), "");
    terminal.enter("(down 100)");
    assert!(terminal.enter(",backtrace").contains("down at "));
    assert!(
        terminal
            .enter(",time (+ 1 2)")
            .starts_with("$1 = 3\ntime: ")
    );
    assert_eq!(
        terminal.enter(",expand (unless a\rb)"),
        "(if a (if #f #f) b)"
    );
    assert!(terminal.enter(",disassemble down").contains("down"));
    assert!(terminal.enter(",nonesuch").contains("unknown command"));
}

#[test]
fn a_long_result_is_laid_out_and_cut_to_the_screen() {
    let mut terminal = Terminal::start();
    let shown = terminal.enter("(iota 100000)");
    assert!(shown.starts_with("$1 = (0 1 2") && shown.ends_with("\n... (write $1) shows it all"));
    assert!(shown.lines().count() < 50 && shown.lines().all(|line| line.len() < 200));
    assert!(terminal.enter("(make-string 100000 #\\a)").len() < 50 * 200);
    assert_eq!(terminal.enter("(length $1)"), "$3 = 100000");
}

#[test]
fn the_debugger_goes_on_from_ctrl_c_and_from_a_break() {
    for mode in ["--jit=off", "--jit=always", "--jit=always --gc-stress=1"] {
        let mut command = harness::mscheme();
        command
            .args(mode.split(' '))
            .env("MSCHEME_HISTORY", "/dev/null");
        let mut terminal = Terminal::editing(command);
        terminal.enter("(define done (vector #f)) (define p (make-parameter 0))");
        terminal.enter("(define (go) (write (* 111 111)) (newline))");
        terminal
            .enter("(define (looping a) (do ((i 0 (+ i 1))) ((vector-ref done 0) (list a (p)))))");
        terminal
            .enter("(define (calling a . b) (if (vector-ref done 0) (list a (p)) (calling a 1)))");
        for name in ["looping", "calling"] {
            terminal.enter("(vector-set! done 0 #f)");
            terminal.press(&format!(
                "(cons 1 (parameterize ((p 3)) (go) ({name} (+ 1 1))))\r"
            ));
            terminal.until("12321");
            while {
                thread::sleep(std::time::Duration::from_millis(30));
                terminal.press(CTRL_C);
                let shown = terminal.until(EDITING);
                assert!(shown.contains("interrupted in "), "{shown}");
                !shown.contains(&format!("interrupted in {name} at repl:"))
            } {
                terminal.press(",continue\r");
                terminal.until(ENTERED);
            }
            let locals = terminal.enter(",locals");
            assert_eq!(locals.lines().next(), Some("a = 2"), "{mode} {name}");
            assert!(terminal.enter("(p)").ends_with("= 0"));
            assert!(
                terminal
                    .enter(",step")
                    .starts_with(&format!("in {name} at repl:"))
            );
            terminal.until("break> ");
            assert!(terminal.enter(",eval (list a (p))").ends_with("= (2 3)"));
            terminal.enter("(vector-set! done 0 #t)");
            assert!(terminal.enter(",continue").ends_with("= (1 2 3)"));
        }
        terminal.leave();
    }
}

#[test]
fn a_dumb_terminal_gets_plain_lines_and_heeds_ctrl_c() {
    let mut terminal = Terminal::dumb(harness::mscheme());
    terminal.until_prompt("> ");
    terminal.press("(define (f x)\n  (* x 2))\n(f 21)\n(list (read-line))\ntext\n");
    let answers = [(); 3].map(|()| terminal.until_prompt("> "));
    assert_eq!(answers, ["", "$1 = 42\n", "$2 = (\"text\")\n"]);
    terminal.press("(begin (display 'now) (newline) (let loop () (loop)))\n");
    terminal.until("now");
    terminal.press(CTRL_C);
    assert!(terminal.until_prompt("> ").contains("interrupted"));
    terminal.press("(car 1)\n");
    let report = terminal.until_prompt("> ");
    assert!(
        report.starts_with("repl:6:1: error: car") && !report.contains('\x1b'),
        "{report}"
    );
}
