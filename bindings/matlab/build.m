function build(folder)
%BUILD Compile limen for MATLAB or Octave.
%   BUILD compiles it where it lies, and BUILD(FOLDER) puts the package +limen in FOLDER. Either adds the folder to the
%   path; run SAVEPATH to keep it there. It needs a C++17 compiler, and Rust's cargo unless the environment variable
%   LIMEN_LIB_DIR names a folder that has liblimen.a.
here = fileparts(mfilename('fullpath'));
root = fileparts(fileparts(here));
built = getenv('LIMEN_LIB_DIR');
if isempty(built)
    built = build_library(root);
end

if nargin < 1
    folder = here;
end
folder = char(folder);
if ~isfolder(folder)
    mkdir(folder);
end
% A listing gives a folder's full name, however it was spelled.
[there, home] = deal(dir(folder), dir(here));
if ~strcmp(there(1).folder, home(1).folder)
    [~] = mkdir(folder, '+limen');
    copyfile(fullfile(here, '+limen', '*'), fullfile(folder, '+limen'), 'f');
end
compile(root, fullfile(built, 'liblimen.a'), fullfile(folder, '+limen', '+internal', ['gateway.' mexext]));
addpath(there(1).folder);
end

function built = build_library(root)
target = getenv('CARGO_TARGET_DIR');
if isempty(target)
    target = fullfile(root, 'target');
end
cargo = 'cargo build --release --locked -p limen --manifest-path "%s" --target-dir "%s"';
if system(sprintf(cargo, fullfile(root, 'Cargo.toml'), target)) ~= 0
    error('limen:build', 'cargo failed or is not on the PATH; see https://rustup.rs');
end
built = fullfile(target, 'release');
end

function compile(root, library, output)
% It is moved into place afterwards, because overwriting a loaded MEX file would crash its process.
scratch = [tempname '.' mexext];
sources = {['-I' fullfile(root, 'include')], ['-I' fullfile(root, 'bindings', 'cpp')], ...
           fullfile(root, 'bindings', 'matlab', 'src', 'gateway.cpp'), library, '-lpthread', '-ldl'};
link = '-Wl,--exclude-libs,ALL,--gc-sections,-z,nodelete,--strip-debug';
if exist('OCTAVE_VERSION', 'builtin')
    if mex('-std=c++17', sources{:}, link, '-o', scratch) ~= 0
        error('limen:build', 'the MEX file did not compile; it needs Octave''s development files and a C++17 compiler');
    end
else
    mex('CXXFLAGS=$CXXFLAGS -std=c++17', ['LDFLAGS=$LDFLAGS ' link], sources{:}, '-lut', '-output', scratch);
end
movefile(scratch, output, 'f');
end
