//! A model that is read, compiled and ready for any operation.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use tway_formats::files;

use tway_algorithms::constraints::Constraints;
use tway_algorithms::generators::Settings;
use tway_algorithms::goal::CoverageGoal;
use tway_algorithms::limits::{self, Limit};
use tway_datasets::Locator;
use tway_formats::convert::{Converted, Target};
use tway_formats::pict::{self, Refusal, Syntax};
use tway_formats::{LoadedModel, Reading, Source, parse_model};

use crate::values::names;
use crate::{Error, Result, Suite};

/// Where a model is looked for, and what holds for every operation on it.
#[derive(Clone, Debug)]
pub struct Options {
    /// The folder of public data sets.
    pub data: Option<PathBuf>,
    /// How a product line is to be read, and which of its features need coverage.
    pub reading: Reading,
    /// A job that is estimated to need more bytes than this is refused. The default is 4 GiB.
    pub memory: u64,
    /// Parameters and values that suites know by other names: each old name with the model's own.
    pub renames: Vec<(String, String)>,
}

impl Default for Options {
    fn default() -> Self {
        Self { data: None, reading: Reading::default(), memory: Settings::DEFAULT_MEMORY, renames: Vec::new() }
    }
}

impl Options {
    /// Reads a model without compiling its rules, which is enough to convert it.
    pub fn read(&self, name: &str) -> Result<LoadedModel> {
        let _phase = limits::phase("reading the model");
        Ok(self.locator().load(name)?)
    }

    pub(crate) fn locator(&self) -> Locator {
        Locator { base: PathBuf::new(), data: self.data.clone(), reading: self.reading }
    }

    pub(crate) fn settings(&self, seed: u64) -> Settings {
        Settings { seed, memory: self.memory, ..Settings::default() }
    }
}

/// Parameters, their values, and the rules that every row must meet.
///
/// A model owns all that it needs. Cloning one is cheap, and threads can share it.
#[derive(Clone)]
pub struct Model(Arc<Compiled>);

struct Compiled {
    loaded: LoadedModel,
    constraints: Constraints,
    options: Options,
    syntax: Syntax,
}

impl Model {
    /// Reads a file of any format, a model of the catalogue, or a shape such as `3^4 2^5`.
    ///
    /// ```
    /// let model = tway::Model::open("3^4")?;
    /// assert_eq!(model.generate().run()?.len(), 9);
    /// # Ok::<(), tway::Error>(())
    /// ```
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(name, &Options::default())
    }

    /// Like [`open`](Self::open), with options. These also give access to the public data sets.
    pub fn open_with(name: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let loaded = options.read(&name.as_ref().to_string_lossy())?;
        Self::compile(loaded, options)
    }

    /// Reads a model's text, in any format. It opens no file, so a TOML model must hold its own tables.
    ///
    /// ```
    /// let model = tway::Model::parse("OS: Linux, macOS\nShell: bash, zsh")?;
    /// assert_eq!(Vec::from_iter(model.parameters()), ["OS", "Shell"]);
    /// # Ok::<(), tway::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let loaded = parse_model(Source::new("the model", text))?;
        Self::compile(loaded, &Options::default())
    }

    /// Reads a file in PICT's format with this syntax, which then holds for the suites that it reads too. The error tells
    /// faulty declarations from faulty rules, as PICT's exit code does.
    pub fn open_as_pict(path: &Path, syntax: Syntax) -> Result<Self, Refusal> {
        let source = files::read_text(path).map_err(Refusal::Declarations)?;
        let loaded = pict::read(source, syntax)?;
        let constraints = loaded.compile().map_err(Refusal::Rules)?;
        Ok(Self(Arc::new(Compiled { loaded, constraints, options: Options::default(), syntax })))
    }

    pub(crate) fn compile(loaded: LoadedModel, options: &Options) -> Result<Self> {
        let constraints = loaded.compile()?;
        let model =
            Self(Arc::new(Compiled { loaded, constraints, options: options.clone(), syntax: Syntax::default() }));
        model.check_renames()?;
        Ok(model)
    }

    /// The names of the parameters, in order.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = &str> {
        self.definition().parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// Doubts about the model's text, each ready to print.
    pub fn warnings(&self) -> &[String] {
        &self.loaded().warnings
    }

    /// Every file that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.loaded().files
    }

    /// The strength that its file states, or else 2, or 1 for a model of one parameter.
    pub fn default_strength(&self) -> usize {
        self.definition().strength_or_default(None)
    }

    /// Each value that no valid row has, after its parameter's name.
    pub fn dead_values(&self) -> Vec<(String, String)> {
        let dead = self.constraints().dead_values();
        dead.into_iter().map(|cell| names(self.definition(), cell)).collect()
    }

    /// Writes the model in another format. With `is_lossy`, it leaves out what that format cannot say, provided that the
    /// valid rows stay the same.
    pub fn convert(&self, target: Target, is_lossy: bool) -> Result<Converted> {
        Ok(self.loaded().convert(target, is_lossy)?)
    }

    /// The model as the engine sees it, with its parameters and values numbered.
    pub fn definition(&self) -> &tway_algorithms::Model {
        &self.0.loaded.model
    }

    pub(crate) fn loaded(&self) -> &LoadedModel {
        &self.0.loaded
    }

    pub(crate) fn constraints(&self) -> &Constraints {
        &self.0.constraints
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    pub(crate) fn syntax(&self) -> Syntax {
        self.0.syntax
    }

    /// The numbers of a suite's valid rows, and those of the others.
    pub(crate) fn split_by_validity(&self, suite: &Suite) -> (Vec<usize>, Vec<usize>) {
        suite.split_by_validity(self.definition(), self.constraints())
    }

    /// Does a job under a limit. If the solver was stuck when that was reached, the error quotes the rules involved.
    pub(crate) fn within<T>(&self, limit: Limit, job: impl FnOnce() -> Result<T>) -> Result<T> {
        match limit.run(job).map_err(Error::from).flatten() {
            // With sub-models, the solver's columns are not the model's.
            Err(Error::Generation(error))
                if !error.hard_columns().is_empty() && self.definition().sub_models.is_empty() =>
            {
                Err(self.loaded().with_hard_rules(&error).into())
            }
            outcome => outcome,
        }
    }

    /// The one lowering: all that the model asks of a suite at this strength.
    pub(crate) fn goal(&self, strength: usize) -> Result<CoverageGoal<'_>> {
        Ok(CoverageGoal::new(self.definition(), self.constraints(), strength)?)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Model({}: {})", self.loaded().source.name, self.definition().shape())
    }
}
