//! A study with its models loaded and its tools found: all that can go wrong before a run has.

use std::path::Path;

use rayon::prelude::*;
use tway_algorithms::generators::{Algorithm, Kind, Settings};

use super::Study;
use super::contestant::{Contestant, Method};
use super::external::Installation;
use super::instance::Instance;
use super::keys::{GENERATORS, HARNESS, key, of_file};
use super::subject::Subject;
use crate::Error;
use crate::analysis::TooFewRepeats;
use crate::faults::FaultModel;
use crate::results::{Budget, ContestantRecord, FORMAT_VERSION, Hardware, Manifest, Shard, folder_error};
use tway_runner::process::{Cores, this_program};

pub struct Plan<'a> {
    pub(super) study: &'a Study,
    pub(super) subjects: Vec<Subject>,
    pub(super) prepared_contestants: Vec<PreparedContestant>,
    pub(super) cores: Cores,
    pub(super) memory: u64,
    pub(super) hardware: Hardware,
    /// Hashes of the hardware, and of tway's sources.
    pub(super) machine: u64,
    pub(super) build: u64,
}

/// A contestant that is ready to run.
pub(super) struct PreparedContestant {
    pub contestant: Contestant,
    pub installation: Option<Installation>,
    /// A hash of all about it that a suite depends on. The time limit is not: it matters only to a run that meets it.
    pub key: u64,
}

impl PreparedContestant {
    fn new(study: &Study, contestant: &Contestant, memory: u64) -> Result<Self, Error> {
        let settings = Settings { memory: contestant.memory.unwrap_or(memory), ..contestant.settings.clone() };
        let (installation, program) = match &contestant.method {
            Method::External(tool) => {
                let installation = tool.locate(&contestant.name, &study.base)?;
                let program = key(&(installation.key, settings.time, settings.memory));
                (Some(installation), program)
            }
            Method::Generator(algorithm) => {
                let path = this_program().map_err(|error| folder_error(Path::new("this program"), error))?;
                let added = Algorithm::named(algorithm.name).is_none().then(|| of_file(&path)).transpose()?;
                (None, key(&(algorithm.name, GENERATORS, added, &settings, study.isolate)))
            }
            Method::Published => (None, 0),
        };
        let key = key(&(program, contestant.members, study.prioritize && contestant.kind != Kind::Sampling));
        Ok(Self { contestant: Contestant { settings, ..contestant.clone() }, installation, key })
    }

    fn record(&self) -> ContestantRecord {
        let Contestant { name, kind, method, settings, timeout, .. } = &self.contestant;
        let [time_s, timeout_s] = [settings.time, *timeout].map(|time| time.map(|time| time.as_secs_f64()));
        let budget = Budget { effort: settings.effort, time_s, timeout_s, memory_bytes: settings.memory };
        ContestantRecord {
            name: name.clone(),
            covering: *kind == Kind::Covering,
            algorithm: self.contestant.algorithm().map(|algorithm| algorithm.name.into()),
            command: if let Method::External(tool) = method { Some(tool.command.clone()) } else { None },
            budget: (!self.contestant.is_published()).then_some(budget),
            inputs: format!("{:016x}", self.key),
        }
    }
}

impl<'a> Plan<'a> {
    /// `memory` is the limit for each run, where the study states none.
    pub fn new(study: &'a Study, data: Option<&Path>, memory: u64) -> Result<Self, Error> {
        let prepared_contestants =
            study.contestants.iter().map(|contestant| PreparedContestant::new(study, contestant, memory));
        let (prepared_contestants, names) = (prepared_contestants.collect::<Result<_, _>>()?, study.model_names(data)?);
        // Collecting every outcome first makes the error that is reported the same at any thread count.
        let subjects: Vec<_> = names.par_iter().map(|name| Subject::prepare(study, name, data)).collect();
        let subjects = subjects.into_iter().collect::<Result<Vec<_>, _>>()?;
        for Contestant { name, .. } in study.contestants.iter().filter(|contestant| contestant.is_published()) {
            if subjects.iter().flat_map(Subject::published).all(|published| published.contestant != name) {
                return Err(Error::Settings(format!("no model of this study comes with suites for `{name}`")));
            }
        }
        let (hardware, build) = (Hardware::detect(), key(&(GENERATORS, HARNESS)));
        // Nodes of one kind report their memory a little differently.
        let machine = key(&hardware.to_string());
        Ok(Self { study, subjects, prepared_contestants, cores: Cores::detect(), memory, hardware, machine, build })
    }

    /// How many trials run at once, out of the current thread pool's.
    pub fn workers(&self) -> usize {
        rayon::current_num_threads().min(self.cores.count().filter(|_| self.study.isolate).unwrap_or(usize::MAX))
    }

    /// Whether no comparison of the primary measure could end as "different". It counts those that the analysis makes if
    /// no run fails.
    pub fn too_few_repeats(&self) -> Option<TooFewRepeats> {
        let Study { contestants, strengths, analysis, repeats, .. } = self.study;
        let measure = analysis.primary;
        let is_matched = !measure.is_amount() && contestants.iter().any(|one| one.kind == Kind::Sampling);
        let pairs = |contestants: usize| (0..contestants).sum::<usize>();
        let mut comparisons = 0;
        for (subject, &strength) in self.subjects.iter().flat_map(|subject| strengths.iter().map(move |t| (subject, t)))
        {
            if strength > subject.model().highest_strength() || measure.is_of_faults() && subject.fault_model.is_none()
            {
                continue;
            }
            let has_suites = |name: &str| {
                subject
                    .published()
                    .iter()
                    .any(|one| one.contestant == name && one.strength == strength && one.suites.len() > 1)
            };
            let present = || contestants.iter().filter(|one| !one.is_published() || has_suites(&one.name));
            let is_leader =
                |one: &&Contestant| one.kind == Kind::Covering || one.kind == Kind::Fixed && !measure.is_amount();
            let leaders = present().filter(is_leader);
            comparisons += match is_matched {
                true => leaders.map(|leader| present().filter(|one| one.follows(leader)).count()).sum::<usize>(),
                // Two fixed suites on fixed faults are one observation, however often they are run.
                false if measure.is_of_faults() && subject.fault_model.as_ref().is_some_and(FaultModel::varies) => {
                    pairs(leaders.count())
                }
                false => pairs(leaders.clone().count()) - pairs(leaders.filter(|one| one.kind == Kind::Fixed).count()),
            };
        }
        TooFewRepeats::of(*repeats, comparisons, measure.design(is_matched), analysis.alpha)
    }

    /// By model, and then by strength.
    pub(super) fn instances(&self) -> Vec<Instance<'_>> {
        let strengths = &self.study.strengths;
        self.subjects
            .par_iter()
            .flat_map(|subject| strengths.par_iter().map(move |&strength| Instance::new(subject, strength)))
            .collect()
    }

    pub(super) fn manifest(&self, shard: Option<Shard>) -> Manifest {
        let study = self.study;
        Manifest {
            format_version: FORMAT_VERSION,
            tool_version: env!("CARGO_PKG_VERSION").into(),
            tool_build: format!("{:016x}", self.build),
            hardware: self.hardware.clone(),
            other_hardware: Vec::new(),
            name: study.name.clone(),
            description: study.description.clone(),
            seed: study.seed,
            repeats: study.repeats,
            strengths: study.strengths.clone(),
            prioritized: study.prioritize,
            analysis: study.analysis,
            contestants: self.prepared_contestants.iter().map(PreparedContestant::record).collect(),
            models: self.subjects.iter().map(Subject::record).collect(),
            isolated: study.isolate,
            pinned: study.isolate && self.cores.count().is_some(),
            shard,
            filter: None,
        }
    }
}
