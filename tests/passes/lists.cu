enum Mode { Read, Write };
int table[] = {Read, 2};
