def split(f, at):
    print("splitting at", at)
    return [vertex >= at for vertex in range(f.n)]
