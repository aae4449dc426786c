//! The state of this process, and the tables of users and groups (SRFI 170).

use std::env;

use nix::errno::Errno;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{self, Gid, Group, Uid, User};

use super::{checked, done, files, integer, name};
use crate::heap::{Heap, Result, Value};
use crate::machine::primitives;
use crate::primitives::argument::{self, path};
use crate::{os, port};

primitives! {
    &Heap;
    /// The permissions that new files are denied.
    "%posix:umask"() [] => |_, _| {
        let mask = umask(Mode::all());
        umask(mask);
        Ok(id(mask.bits()))
    };
    /// Sets the permissions that new files are denied.
    "%posix:set-umask!"(mask: Count) [fails] => |_, a| {
        umask(Mode::from_bits_truncate(files::permissions(a[0])?));
        Ok(Value::UNSPECIFIED)
    };
    /// The absolute path of the current folder.
    "%posix:current-directory"() [fails, allocates]
        => |heap, _| Ok(name(heap, checked(env::current_dir(), &[heap.string(".")])?));
    /// Changes the current folder.
    "%posix:set-current-directory!"(path: File) [fails]
        => |heap, a| done(env::set_current_dir(path(heap, a[0])?), a);
    /// The number of this process.
    "%posix:pid"() [] => |_, _| Ok(id(std::process::id()));
    /// Adds to the niceness, by default 1, and gives the new one.
    "%posix:nice"([change: ExactInteger]) [fails] => |_, a| {
        let change = a.first().map_or(Ok(1), |&n| integer(n, "a small exact integer"))?;
        Ok(Value::fixnum(checked(os::nice(change), a)?.into()))
    };
    /// A list of the real and effective user and group, and then the supplementary groups.
    "%identities"() [fails, allocates] => identities;
    /// The name, number, group, home, shell and full name of a user, as a list, or #f.
    "%posix:user-info"(user: Any) [fails, allocates] => user;
    /// The name and the number of a group, as a list, or #f.
    "%posix:group-info"(group: Any) [fails, allocates] => group;
    /// Sets an environment variable, for this program and those that it starts.
    "%posix:set-environment-variable!"(name: String, value: String) [fails] => change_environment;
    /// Removes an environment variable.
    "%posix:delete-environment-variable!"(name: String) [fails] => change_environment;
    /// The symbol and the message for an error's number, as a pair.
    "%describe-errno"(errno: Count) [fails, allocates] => |heap, a| {
        let errno = Errno::from_raw(integer(a[0], "an error's number")?);
        let message = port::describe(&errno.into());
        Ok(heap.cons(heap.symbol(&format!("{errno:?}")), heap.string(&message)))
    };
}

fn id(number: u32) -> Value {
    Value::fixnum(number.into())
}

fn identities(heap: &Heap, _: &[Value]) -> Result {
    let own = [
        unistd::getuid().as_raw(),
        unistd::getgid().as_raw(),
        unistd::geteuid().as_raw(),
        unistd::getegid().as_raw(),
    ];
    let groups = checked(unistd::getgroups(), &[])?;
    let all = own.into_iter().chain(groups.into_iter().map(Gid::as_raw));
    Ok(heap.list(&Vec::from_iter(all.map(id))))
}

fn user(heap: &Heap, arguments: &[Value]) -> Result {
    let found = match arguments[0].as_string() {
        Some(name) => User::from_name(&name.text(heap)),
        None => User::from_uid(Uid::from_raw(integer(arguments[0], "a name or a number")?)),
    };
    Ok(checked(found, arguments)?.map_or(Value::FALSE, |user| {
        heap.list(&[
            heap.string(&user.name),
            id(user.uid.as_raw()),
            id(user.gid.as_raw()),
            name(heap, user.dir),
            name(heap, user.shell),
            heap.string(&user.gecos.to_string_lossy()),
        ])
    }))
}

fn group(heap: &Heap, arguments: &[Value]) -> Result {
    let found = match arguments[0].as_string() {
        Some(name) => Group::from_name(&name.text(heap)),
        None => Group::from_gid(Gid::from_raw(integer(arguments[0], "a name or a number")?)),
    };
    Ok(checked(found, arguments)?.map_or(Value::FALSE, |group| {
        heap.list(&[heap.string(&group.name), id(group.gid.as_raw())])
    }))
}

fn change_environment(heap: &Heap, arguments: &[Value]) -> Result {
    let name = argument::name(heap, arguments[0])?;
    let value = arguments.get(1).map(|&value| argument::name(heap, value));
    let changed = os::change_environment(&name, value.transpose()?.as_deref());
    done(changed, &arguments[..1])
}
