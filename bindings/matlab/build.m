function build(folder)
%BUILD Compile limen for MATLAB or Octave.
%   BUILD compiles it where it lies, and BUILD(FOLDER) puts the package +limen in FOLDER. Either adds the folder to the
%   path; run SAVEPATH to keep it there. It needs a C++17 compiler, and Rust's cargo unless the environment variable
%   LIMEN_LIB_DIR names a folder that has the static library.
here = fileparts(mfilename('fullpath'));
root = fileparts(fileparts(here));
toolchain = find_toolchain();
built = getenv('LIMEN_LIB_DIR');
if isempty(built)
    built = build_library(root, toolchain.target);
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
    for notice = {'LICENSE-APACHE', 'LICENSE-MIT', 'THIRD-PARTY-NOTICES'}
        copyfile(fullfile(root, notice{1}), fullfile(folder, '+limen'), 'f');
    end
end
compile(root, toolchain, built, fullfile(folder, '+limen', '+internal', ['gateway.' mexext]));
addpath(there(1).folder);
end

function toolchain = find_toolchain()
% Rust's target and library that suit the C++ compiler, and the options of each step.
toolchain = struct('is_octave', exist('OCTAVE_VERSION', 'builtin') > 0, 'target', '', 'library', 'liblimen.a', ...
                   'compile', 'CXXFLAGS=$CXXFLAGS -std=c++17', 'link', {{}});
if ispc
    toolchain.target = 'x86_64-pc-windows-gnu';
    toolchain.link = {'-lntdll', '-luserenv', '-lws2_32', '-ldbghelp'};
    if ~toolchain.is_octave
        compiler = mex.getCompilerConfigurations('C++', 'Selected');
        if isempty(compiler)
            error('limen:build', 'there is no C++ compiler; install Visual Studio or MinGW, and run `mex -setup C++`');
        elseif ~contains(compiler.Name, 'MinGW')
            toolchain.target = 'x86_64-pc-windows-msvc';
            toolchain.library = 'limen.lib';
            toolchain.compile = 'COMPFLAGS=$COMPFLAGS /std:c++17 /utf-8';
            toolchain.link = {'ntdll.lib', 'userenv.lib', 'ws2_32.lib', 'dbghelp.lib'};
        end
    end
elseif ismac
    % MATLAB for Intel also runs on Apple silicon, where Rust's own target is the other one.
    toolchain.target = 'x86_64-apple-darwin';
    if ~isempty(regexp(computer, 'MACA64|aarch64|arm64', 'once'))
        toolchain.target = 'aarch64-apple-darwin';
    end
    toolchain.link = {'-Wl,-dead_strip'};
else
    toolchain.link = {'-lpthread', '-ldl', '-Wl,--exclude-libs,ALL,--gc-sections,-z,nodelete,--strip-debug'};
end
end

function built = build_library(root, target)
folder = getenv('CARGO_TARGET_DIR');
if isempty(folder)
    folder = fullfile(root, 'target');
end
cargo = sprintf('cargo build --release --locked -p limen --manifest-path "%s" --target-dir "%s"', ...
                fullfile(root, 'Cargo.toml'), folder);
advice = 'see https://rustup.rs';
if ~isempty(target)
    [cargo, advice] = deal([cargo ' --target ' target], [advice ', and run `rustup target add ' target '`']);
end
% A program that is started from the desktop lacks the shell's PATH.
if ~ispc
    cargo = ['env PATH="$PATH:$HOME/.cargo/bin" ' cargo];
end
if system(cargo) ~= 0
    error('limen:build', 'cargo failed or is not on the PATH; %s', advice);
end
built = fullfile(folder, target, 'release');
end

function compile(root, toolchain, built, output)
% It is moved into place afterwards, because overwriting a loaded MEX file would crash its process.
scratch = [tempname '.' mexext];
sources = {['-I' fullfile(root, 'include')], ['-I' fullfile(root, 'bindings', 'cpp')], ...
           fullfile(root, 'bindings', 'matlab', 'src', 'gateway.cpp'), fullfile(built, toolchain.library)};
if toolchain.is_octave
    if mex('-std=c++17', sources{:}, toolchain.link{:}, '-o', scratch) ~= 0
        error('limen:build', 'the MEX file did not compile; it needs Octave''s development files and a C++17 compiler');
    end
else
    % Given -l, mex would look for the system's libraries itself. libut has the check for Ctrl-C.
    mex(toolchain.compile, strjoin([{'LINKLIBS=$LINKLIBS'}, toolchain.link]), sources{:}, '-lut', '-output', scratch);
end
movefile(scratch, output, 'f');
end
