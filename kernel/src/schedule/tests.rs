//! Races of engines that do nothing but note when they run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;

use super::agenda::Start;
use super::pool::{Pool, Seat};
use super::race::{Entrant, Race, Rules};
use super::turn::Share;
use crate::{Control, Limit};

const RULES: Rules = Rules { lead: Share { weight: 1, keeps_core: true }, has_head_start: true, counts_work: true };
const AT_ONCE: Start = Start::After(Duration::ZERO);

/// Counts the threads that are between two checks.
#[derive(Default)]
struct Gauge {
    running: AtomicUsize,
    peak: AtomicUsize,
}

impl Gauge {
    fn step(&self, control: &Control) -> Result<(), Limit> {
        control.spend(100)?;
        self.peak.fetch_max(self.running.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_micros(300));
        self.running.fetch_sub(1, SeqCst);
        Ok(())
    }
}

/// Leads a race of five endless entrants for as long as `goes_on` says so.
fn lead(gauge: &Arc<Gauge>, start: Start, seat: &Seat, mut goes_on: impl FnMut() -> bool) {
    let entrant = |_| {
        let gauge = Arc::clone(gauge);
        let run = move |control: &Control| loop {
            gauge.step(control)?;
        };
        Entrant::<()> { name: "endless", weight: 1, start, run: Box::new(run) }
    };
    let control = Control::default().child(Some(Duration::from_secs(60)));
    let race = Race::start((0..5).map(entrant).collect(), RULES, seat, &control);
    while goes_on() {
        gauge.step(race.lead()).unwrap();
    }
}

#[test]
fn no_more_threads_run_than_there_are_cores() {
    for (cores, teams) in [(1, 1), (1, 3), (2, 2), (4, 2), (4, 4), (3, 6)] {
        let (pool, gauge) = (Pool::new(cores), Arc::<Gauge>::default());
        std::thread::scope(|scope| {
            for _ in 0..teams {
                let mut steps = 0..60;
                scope.spawn(|| pool.with_core(|seat| lead(&gauge, AT_ONCE, seat, move || steps.next().is_some())));
            }
        });
        assert!(gauge.peak.load(SeqCst) <= cores, "{teams} teams on {cores} cores");
    }
}

#[test]
fn a_race_gets_the_cores_that_others_leave() {
    for start in [AT_ONCE, Start::OnIdleCore(Duration::ZERO)] {
        let (pool, gauge) = (Pool::new(3), Arc::<Gauge>::default());
        let peak = || gauge.peak.load(SeqCst);
        std::thread::scope(|scope| {
            pool.with_core(|_| {
                scope.spawn(|| pool.with_core(|seat| lead(&gauge, start, seat, || peak() < 3)));
                while peak() < 2 {
                    std::thread::sleep(Duration::from_millis(1));
                }
                std::thread::sleep(Duration::from_millis(20));
                assert_eq!(peak(), 2, "one core is taken");
            });
        });
        assert_eq!(peak(), 3);
    }
}

#[test]
fn on_one_core_the_engines_interleave_alike_however_long_they_take() {
    let order = |slow: usize| {
        let log = Arc::new(Mutex::new(Vec::new()));
        let engine = |id: usize| {
            let log = Arc::clone(&log);
            move |control: &Control| -> Result<Option<usize>, Limit> {
                for _ in 0..150 {
                    control.spend(100)?;
                    log.lock().push(id);
                    std::thread::sleep(Duration::from_micros(if id == slow { 500 } else { 0 }));
                }
                Ok(Some(id))
            }
        };
        let start = Start::After(Duration::from_millis(2));
        let entrant = |id| Entrant { name: "finite", weight: id as u32, start, run: Box::new(engine(id)) };
        let winner = Pool::new(1).with_core(|seat| {
            let race = Race::start(vec![entrant(1), entrant(2)], RULES, seat, &Control::default());
            assert_eq!(engine(0)(race.lead()), Err(Limit::Cancelled));
            race.winner()
        });
        assert_eq!(winner, Some(2), "it has the greatest weight");
        log.lock().clone()
    };
    assert_eq!(order(0), order(1));
    assert_eq!(order(0), order(2));
}

#[test]
fn a_short_race_starts_no_thread() {
    let start = Start::After(Duration::from_millis(1));
    let entrant = Entrant { name: "late", weight: 1, start, run: Box::new(|_| Ok(Some(()))) };
    Pool::new(1).with_core(|seat| {
        let race = Race::start(vec![entrant], RULES, seat, &Control::default());
        race.lead().spend(100).unwrap();
        assert!(!seat.pass(), "nobody waits for the core");
        race.lead().spend(300).unwrap();
        assert!(seat.pass());
        assert_eq!(race.winner(), Some(()));
    });
}
