//! A file that is replaced keeps its owner and group, whoever saves it. Only root can set this up.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;

use crate::common::*;

#[test]
fn the_owner_and_the_group_are_kept() {
    let folder = open_folder();
    if !is_root(&folder) {
        return;
    }
    let path = folder.path().join("old.csv");
    let save_as = |(user, group)| {
        let mut command = std::process::Command::new(folder.path().join("limen"));
        finish(command.current_dir(&folder).uid(user).gid(group).args(["-e", "d = load xor\nsave d old.csv"]))
    };
    save_as((0, 0));
    let new = fs::read(&path).unwrap();
    // Root, a member of the group, the owner from outside the group, and an unrelated user.
    for (saver, is_allowed) in
        [((0, 0), true), ((61_003, 61_002), true), ((61_001, 61_004), true), ((61_003, 61_004), false)]
    {
        for old in [b"old".to_vec(), vec![b'x'; 2 * new.len()]] {
            fs::write(&path, &old).unwrap();
            chown(&path, Some(61_001), Some(61_002)).unwrap();
            fs::set_permissions(&path, PermissionsExt::from_mode(0o664)).unwrap();
            let ran = save_as(saver);
            let about = path.metadata().unwrap();
            assert_eq!((about.uid(), about.gid(), about.mode() & 0o777), (61_001, 61_002, 0o664));
            assert_eq!(ran.err.contains("Permission denied"), !is_allowed, "{}", ran.err);
            assert_eq!(&fs::read(&path).unwrap(), if is_allowed { &new } else { &old });
        }
    }
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with(".limen-")).count(), 0);
}
