package counters

import "unsafe"

// With unsigned chars, the output is the same on x86-64 and arm64.
//go:generate sh -c "mkdir -p _obj && go tool cgo -godefs -objdir _obj/ -- -funsigned-char -I../internal/store layout.go >layout_gen.go && rm -r _obj && gofmt -w layout_gen.go"

// view returns the start of data as a struct of layout.h. Fields past the end of data are zero.
func view[T any](data []byte) *T {
	var value *T
	if size := int(unsafe.Sizeof(*value)); len(data) < size {
		data = append(make([]byte, 0, size), data...)[:size]
	}
	return (*T)(unsafe.Pointer(&data[0]))
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// arrayAfter returns the flexible array of a record that starts with a Head: as many elements as fit.
func arrayAfter[Head, Element any](record []byte) []Element {
	var head Head
	var element Element
	data := record[unsafe.Sizeof(head):]
	return unsafe.Slice((*Element)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}
