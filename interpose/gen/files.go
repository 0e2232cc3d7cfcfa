package main

// fileRows returns the rows of MPI-IO, whose reads and writes come in the same forms.
func fileRows() []row {
	file := func(name string, f forms, params, bytes, wait string) row {
		return row{"File_" + name, f, params, timed(bytes), noMemo, wait}
	}
	rows := []row{
		file("open", 0, "comm name mode info result", "", members),
		file("close", 0, "freed", "", alone),
		file("delete", 0, "name info", "", alone),
		file("sync", 0, "file", "", alone),
		file("set_size", 0, "file size", "", alone),
		file("preallocate", 0, "file size", "", alone),
		file("set_view", 0, "file offset type target_type name info", "", alone),
		file("seek_shared", 0, "file offset mode", "", alone),
		file("set_info", 0, "file info", "", alone),
		file("set_atomicity", 0, "file mode", "", alone),
		// These ask the file system: a seek, if it is from the end.
		file("seek", polls, "file offset mode", "", alone),
		file("get_size", polls, "file result", "", alone),
		file("get_position_shared", polls, "file result", "", alone),
	}
	const asked = "written count type"
	for _, access := range []struct{ verb, bytes, wait string }{{"read", "read count type status", "file status"}, {"write", asked, alone}} {
		for _, form := range []struct {
			suffix, params     string
			nonblocking, split bool
		}{
			{"", "file buf count type", true, false},
			{"_all", "file buf count type", true, true},
			{"_at", "file offset buf count type", true, false},
			{"_at_all", "file offset buf count type", true, true},
			{"_shared", "file buf count type", true, false},
			{"_ordered", "file buf count type", false, true},
		} {
			name := access.verb + form.suffix
			rows = append(rows, file(name, large, form.params+" status", access.bytes, access.wait))
			if form.nonblocking {
				rows = append(rows, file("i"+name, large, form.params+" request", asked, alone))
			}
			if form.split {
				rows = append(rows, file(name+"_begin", large, form.params, asked, alone), file(name+"_end", 0, "file buf status", "", alone))
			}
		}
	}
	return rows
}
