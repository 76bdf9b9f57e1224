//! What a published study of faults holds besides its model.

use tway_algorithms::Suite;

use crate::faults::NamedFault;
use crate::outcomes::Outcomes;

#[derive(Debug)]
pub struct Subject {
    pub credit: &'static str,
    pub faults: RealFaults,
    pub published: Vec<Published>,
}

#[derive(Debug)]
pub enum RealFaults {
    Conditions(Vec<NamedFault>),
    Recorded(Outcomes),
}

/// One technique at one strength, as its authors report it.
#[derive(Debug)]
pub struct Published {
    pub contestant: &'static str,
    pub strength: usize,
    /// Empty if the data folder lacks them.
    pub suites: Vec<Suite>,
    /// Means over the authors' suites.
    pub rows: f64,
    pub faults_detected: f64,
    pub failing_rows: Option<f64>,
}
