//! Finding and parsing the file that an `open` names.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use alnico_syntax::ast::{Ident, Module};
use alnico_syntax::{Diagnostic, FileId, Loader, Sources, parse_module};
use rustc_hash::FxHashMap;

use crate::{LIBRARY, closest};

/// Each file is read and parsed once, however many copies of its module there are.
pub(super) struct Files<'a> {
    pub sources: &'a mut Sources,
    loader: &'a dyn Loader,
    library: &'a [(&'a str, &'a str)],
    trees: FxHashMap<FileId, Rc<Module>>,
    by_identity: FxHashMap<PathBuf, FileId>,
    builtins: FxHashMap<&'a str, FileId>,
    opens: FxHashMap<FileId, Vec<FileId>>,
}

impl<'a> Files<'a> {
    pub fn new(
        root: FileId,
        tree: Module,
        library: &'a [(&'a str, &'a str)],
        loader: &'a dyn Loader,
        sources: &'a mut Sources,
    ) -> Files<'a> {
        let trees = FxHashMap::from_iter([(root, Rc::new(tree))]);
        let by_identity = FxHashMap::from_iter([(loader.identity(&sources[root].path), root)]);
        Files {
            sources,
            loader,
            library,
            trees,
            by_identity,
            builtins: FxHashMap::default(),
            opens: FxHashMap::default(),
        }
    }

    pub fn tree(&self, file: FileId) -> Rc<Module> {
        self.trees[&file].clone()
    }

    /// The file that `path` means in `opener`. The library comes last, so a model may bring its own `util/`.
    pub fn open(
        &mut self,
        opener: FileId,
        path: &Ident,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<FileId, Diagnostic> {
        let places = if self.sources[opener].is_builtin { Vec::new() } else { self.places(opener, &path.text) };
        let file = match self.read_first(&places, path)? {
            Some(file) => file,
            None => self.builtin(&path.text).ok_or_else(|| not_found(path, places.first()))?,
        };
        if !self.trees.contains_key(&file) {
            self.trees.insert(file, Rc::new(parse_module(self.sources, file, diagnostics)));
        }
        if self.reaches(file, opener) {
            return Err(Diagnostic::error(path.span, format!("opening `{}` here makes a cycle of modules", path.text))
                .with_help("move what the modules share into one that both open"));
        }
        self.opens.entry(opener).or_default().push(file);
        Ok(file)
    }

    /// Where Alloy would look, going by the opener's declared name, and then beside the opener.
    fn places(&self, opener: FileId, path: &str) -> Vec<PathBuf> {
        let tree = &self.trees[&opener];
        let (mut own, mut rest) = (tree.header.as_ref().map_or("", |header| &header.name.text), path);
        while let (Some((a, own_rest)), Some((b, path_rest))) = (own.split_once('/'), rest.split_once('/'))
            && a == b
        {
            (own, rest) = (own_rest, path_rest);
        }
        let beside = self.sources[opener].path.parent().unwrap_or(Path::new(""));
        let climb = |folder: PathBuf, _| match folder.file_name() {
            Some(_) => folder.parent().map(Path::to_owned).unwrap_or_default(),
            None => folder.join(".."),
        };
        let mut stems = vec![own.matches('/').fold(beside.to_owned(), climb).join(rest), beside.join(path)];
        stems.dedup();
        let extensions = if tree.is_electrum { ["ele", "als", "md"] } else { ["als", "md", "ele"] };
        stems.iter().flat_map(|stem| extensions.map(|extension| stem.with_extension(extension))).collect()
    }

    fn read_first(&mut self, places: &[PathBuf], path: &Ident) -> Result<Option<FileId>, Diagnostic> {
        for place in places {
            let identity = self.loader.identity(place);
            if let Some(&file) = self.by_identity.get(&identity) {
                return Ok(Some(file));
            }
            match self.sources.load(self.loader, place) {
                Ok(file) => return Ok(Some(*self.by_identity.entry(identity).or_insert(file))),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(error) => {
                    return Err(Diagnostic::error(path.span, format!("cannot read {}: {error}", place.display())));
                }
            }
        }
        Ok(None)
    }

    fn builtin(&mut self, path: &str) -> Option<FileId> {
        let &(name, text) = self.library.iter().chain(LIBRARY).find(|(name, _)| *name == path)?;
        Some(*self.builtins.entry(name).or_insert_with(|| self.sources.add_builtin(format!("{name}.als"), text)))
    }

    fn reaches(&self, from: FileId, to: FileId) -> bool {
        let (mut pending, mut seen) = (vec![from], rustc_hash::FxHashSet::default());
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                pending.extend(self.opens.get(&file).into_iter().flatten());
            }
        }
        seen.contains(&to)
    }
}

fn not_found(path: &Ident, expected: Option<&PathBuf>) -> Diagnostic {
    let mut error = Diagnostic::error(path.span, format!("cannot find the module `{}`", path.text));
    error.help = match closest(&path.text, LIBRARY.iter().map(|(name, _)| *name)) {
        Some(near) => Some(format!("did you mean `{near}`?")),
        None => expected.map(|place| format!("it should be at {}", place.display())),
    };
    error
}
