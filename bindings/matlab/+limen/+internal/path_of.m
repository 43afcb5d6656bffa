function path = path_of(value)
%PATH_OF A file's name, with the home folder in place of a leading ~.
path = limen.internal.one_text(value, 'the path');
if strncmp(path, '~/', 2)
    path = fullfile(getenv('HOME'), path(3:end));
end
end
