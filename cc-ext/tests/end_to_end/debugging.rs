//! `-g`, as gdb sees it. Each file of `tests/debugging` has its commands in lines `// gdb: ...`,
//! and beside it what gdb prints for GCC's build, with `mclosure` defined as nothing.

use mclosure_jit::Target;

use crate::harness::{Project, Tools, architecture, compare, each_case, each_target, has_tool};

/// What gdb prints for the commands in `source`, from a stop in `main` on, with no addresses.
/// `None` if there is no gdb for the target.
fn session(tools: &Tools, name: &str, source: &str, flags: &str) -> Option<String> {
    let is_native = tools.target == Target::HOST;
    let gdb = if is_native { "gdb" } else { "gdb-multiarch" };
    if !has_tool(gdb) {
        return None;
    }
    let (emulator, start) = match is_native {
        true => (String::new(), "-ex 'break main' -ex run".to_owned()),
        false => (
            format!(
                "timeout 100 {} -g socket ./a >/dev/null 2>&1 &
                 while [ ! -S socket ] && kill -0 $!; do sleep 0.02; done",
                tools.run
            ),
            format!(
                "-ex 'set sysroot /usr/{}-linux-gnu' -ex 'target remote socket' \
                 -ex 'break main' -ex continue",
                architecture(tools.target)
            ),
        ),
    };
    let commands = source.lines().filter_map(|it| it.strip_prefix("// gdb: "));
    let commands: String = commands.map(|it| format!(" -ex '{it}'")).collect();
    let output = Project::new(&[(name, source)]).run(&format!(
        "{} -g {flags} {name} -o a
         readelf --debug-dump a 2>complaints >/dev/null; cat complaints >&2; [ ! -s complaints ]
         {emulator}
         timeout 100 {gdb} -nx -batch -iex 'set debug-file-directory .' {start} \
             -ex 'echo START\\n' {commands} -ex 'echo END\\n' -ex kill ./a >log 2>&1
         wait
         sed -E '1,/^START/d; /^END/,$d; s/0x[0-9a-f]+/0x/g; s/0x in //' log",
        tools.cc
    ));
    Some(output)
}

#[test]
fn gdb_prints_what_it_does_for_gcc() {
    each_target(|tools| {
        each_case("debugging", |case| {
            let mechanisms = match case.source.contains(" mclosure ") {
                true => &[
                    "",
                    "-Dmclosure=lightweight",
                    "-Dmclosure=",
                    "-Dmclosure= -ftrampoline-impl=descriptor",
                ][..],
                false => &[""],
            };
            let expected = case.sibling("out").unwrap();
            for flags in mechanisms {
                if let Some(actual) = session(tools, case.file_name(), &case.source, flags) {
                    compare(&actual, &expected)
                        .map_err(|error| format!("{} {flags}: {error}", tools.cc))?;
                }
            }
            Ok(())
        });
    });
}

/// Checks that the session for `source` has each of the `lines`, in order.
#[track_caller]
fn expect(tools: &Tools, source: &str, flags: &str, lines: &[&str]) {
    if let Some(output) = session(tools, "a.c", source, flags) {
        let mut rest = output.lines();
        for line in lines {
            let is_there = rest.any(|it| it == *line);
            assert!(is_there, "{} {flags}: no `{line}` in\n{output}", tools.cc);
        }
    }
}

#[test]
fn a_closure_pointer_leads_to_its_code_and_chain() {
    let source = "int apply(int (*f) mclosure (int)) { return f(1); }
int main(void) {
  int total = 41;
  int add mclosure (int n) { return total + n; }
  return apply(add) - 42;
}
// gdb: break add
// gdb: continue
// gdb: info locals
// gdb: up-silently
// gdb: print *f
// gdb: whatis f->code
// gdb: print *(int *)f->chain";
    let lines = [
        "total = 41",
        "$1 = {code = 0x <add>, chain = 0x}",
        "type = int (*)(int)",
        "$2 = 41",
    ];
    each_target(|tools| expect(tools, source, "", &lines));
}

#[test]
fn many_siblings_cost_no_more_each_and_see_what_they_use() {
    let source = |count: usize| {
        let sibling = |n| format!("int v{n} = {n}; int f{n}(void) {{ return v{n}; }}\n");
        let siblings: String = (1..=count).map(sibling).collect();
        format!(
            "int main(void) {{\n{siblings}return f{count}(); }}
// gdb: tbreak f{count}
// gdb: continue
// gdb: print v{count}"
        )
    };
    let size = |count| -> usize {
        let project = Project::new(&[("a.c", &source(count))]);
        let printed = project.run("cc-ext -g -c a.c; wc -c <a.o");
        printed.trim().parse().unwrap()
    };
    assert!(size(500) < 2 * size(250));
    let host = Tools {
        target: Target::HOST,
        cc: "cc-ext".into(),
        run: String::new(),
    };
    expect(&host, &source(250), "", &["$1 = 250"]);
}

#[test]
fn each_thread_has_its_own_variables() {
    let source = "#include <pthread.h>
_Thread_local int padding = 1, exported = 2;
static _Thread_local long hidden;
__attribute__((noinline)) void stop(void) { __asm__ volatile(\"\" : : : \"memory\"); }
static void *work(void *unused) { exported = 20, hidden = 30, stop(); return 0; }
int main(void) {
  pthread_t thread;
  hidden = 3;
  pthread_create(&thread, 0, work, 0);
  return pthread_join(thread, 0);
}
// gdb: break stop
// gdb: continue
// gdb: print exported + hidden
// gdb: thread 1
// gdb: print exported + hidden";
    // gdb finds threads' storage only in a native process, and on aarch64 only by exported names.
    each_target(|tools| {
        if tools.target == Target::HOST && tools.target == Target::X86_64 {
            expect(tools, source, "-pthread", &["$1 = 50", "$2 = 5"]);
            expect(tools, source, "-pthread -O2 -fPIC", &["$1 = 50", "$2 = 5"]);
        }
    });
}

#[test]
fn optimised_code_shows_the_right_value_or_none() {
    let source = "int global = 1, hidden = 2;
__attribute__((noinline)) void stop(void *p) { __asm__ volatile(\"\" : : \"r\"(p) : \"memory\"); }
static int inlined(int hidden) {
  int kept[2] = {hidden, 4};
  stop(kept);
  return kept[1];
}
int main(int count, char **words) {
  struct { int promoted, copied[40]; } mixed = {0};
  int overwritten = 1, promoted = count + 5;
  stop(&overwritten);
  overwritten = 2;
  global = 7;
  overwritten = 3;
  mixed.copied[count] = 9;
  return inlined(count + 2) + promoted + mixed.copied[count / 2];
}
// gdb: break stop
// gdb: continue
// gdb: continue
// gdb: up
// gdb: print kept
// gdb: print hidden
// gdb: up
// gdb: print hidden + global
// gdb: print promoted
// gdb: print overwritten";
    let lines = [
        "#1  inlined (hidden=<optimized out>) at a.c:5",
        "$1 = {3, 4}",
        "$2 = <optimized out>",
        "#2  main (count=<optimized out>, words=<optimized out>) at a.c:16",
        "$3 = 9",
        "$4 = <optimized out>",
        "$5 = <optimized out>",
    ];
    each_target(|tools| expect(tools, source, "-O2", &lines));
}

#[test]
fn optimised_code_is_the_same_with_and_without_descriptions() {
    each_case("debugging", |case| {
        each_target(|tools| {
            Project::new(&[("a.c", &case.source)]).run(&format!(
                "{cc} -O2 -S a.c -o plain.s; {cc} -O2 -g -S a.c -o described.s
                 diff plain.s described.s >&2",
                cc = tools.cc
            ));
        });
        Ok(())
    });
}
