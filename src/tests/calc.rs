//! The machine against the contest's rules, and the default answers against the machine.

use crate::calc::{Buttons, Key, Machine, PressError, Solver, Target};

fn screens(keys: &str) -> Result<String, PressError> {
    let mut machine = Machine::new(Buttons::ALL);
    let press =
        |key: &str| machine.press(key.parse().unwrap()).map(|()| machine.screen().to_string());
    Ok(keys.split(' ').map(press).collect::<Result<Vec<_>, _>>()?.join(" "))
}

pub(super) fn replay(buttons: Buttons, target: Target, keys: &[Key]) {
    let mut machine = Machine::new(buttons);
    keys.iter().for_each(|&key| machine.press(key).unwrap());
    assert!(machine.screen().shows(target), "{buttons} {target}: {keys:?}");
}

/// Button sets, with the proven fewest keys for those targets that have a known count.
pub(super) fn fewest_keys(rows: &str) -> impl Iterator<Item = (Buttons, Vec<(Target, usize)>)> {
    rows.lines().map(|row| {
        let mut fields = row.split(' ');
        let buttons = fields.next().unwrap().parse().unwrap();
        let counts = Target::all().zip(fields.skip(1).map(|count| count.parse().unwrap()));
        (buttons, counts.filter(|&(_, count)| count > 0).collect())
    })
}

#[test]
fn the_machine_follows_the_state_table() {
    for (keys, shown) in [
        ("9 - 4 s ms 9 4 - mr -", "9 9 4 -7 -7 9 94 94 -7 101"),
        ("5 4 4 - 4 6 6 *", "5 54 544 544 4 46 466 78"),
        ("7 n ms mr 3", "7 -7 -7 -7 -73"),
        ("0 5 +", "0 05 05"),
        ("0 5 + 0 1 +", "0 05 05 0 01 6"),
        ("3 + s 2 +", "3 3 9 2 2"),
        ("3 + * 2 -", "3 3 3 2 6"),
        ("- 5 -", "0 5 -5"),
        ("8 ms + 1 ac mr 1 +", "8 8 8 1 0 8 81 81"),
        ("2 ms + 7 mr +", "2 2 2 7 2 4"),
    ] {
        assert_eq!(screens(keys).as_deref(), Ok(shown), "{keys}");
    }
}

#[test]
fn the_screen_holds_eight_digits_at_every_step() {
    assert!(screens("9 9 9 9 9 9 9 9 n").is_ok());
    for keys in
        ["0 0 0 0 0 0 0 0 1", "9 9 9 9 9 9 9 9 + 1 +", "0 * 1 0 0 0 0 s", "9 9 9 9 9 9 9 9 s"]
    {
        assert_eq!(screens(keys), Err(PressError::Overflow), "{keys}");
    }
}

#[test]
fn answers_replay_on_the_machine() {
    let mut solved = 0;
    for buttons in (0..Buttons::SETS as u16).step_by(37).map(Buttons::from_bits) {
        let solver = Solver::new(buttons);
        for (target, keys) in
            Target::all().filter_map(|target| Some((target, solver.solve(target)?)))
        {
            replay(buttons, target, &keys);
            solved += 1;
        }
    }
    assert!(solved > 700_000, "{solved}");
}

#[test]
fn default_answers_are_mostly_the_shortest() {
    for (rows, least_share, most_extra) in [
        (include_str!("../../data/fewest-keys-typical.txt"), 0.95, 0.07),
        (include_str!("../../data/fewest-keys-sparse.txt"), 0.70, 0.5),
    ] {
        let mut extras = Vec::new();
        for (buttons, counts) in fewest_keys(rows) {
            let solver = Solver::new(buttons);
            extras.extend(
                counts.iter().map(|&(target, fewest)| solver.solve(target).unwrap().len() - fewest),
            );
        }
        let share = extras.iter().filter(|&&extra| extra == 0).count() as f64 / extras.len() as f64;
        let mean_extra = extras.iter().sum::<usize>() as f64 / extras.len() as f64;
        assert!(share >= least_share && mean_extra <= most_extra, "{share} {mean_extra}");
    }
}
