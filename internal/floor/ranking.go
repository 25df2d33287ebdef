package floor

import "container/heap"

// A ranking keeps one value for each key, and knows which comes first.
type ranking[K comparable, V ordered[V]] struct {
	byKey map[K]*ranked[K, V]
	heap  rankHeap[K, V]
}

type ordered[V any] interface{ before(V) bool }

type ranked[K, V any] struct {
	key   K
	value V
	index int
}

func (r *ranking[K, V]) set(key K, value V) {
	if e := r.byKey[key]; e != nil {
		e.value = value
		heap.Fix(&r.heap, e.index)
		return
	}
	if r.byKey == nil {
		r.byKey = map[K]*ranked[K, V]{}
	}
	e := &ranked[K, V]{key: key, value: value}
	r.byKey[key] = e
	heap.Push(&r.heap, e)
}

func (r *ranking[K, V]) remove(key K) {
	if e := r.byKey[key]; e != nil {
		delete(r.byKey, key)
		heap.Remove(&r.heap, e.index)
	}
}

// first returns nil if the ranking is empty.
func (r *ranking[K, V]) first() *ranked[K, V] {
	if len(r.heap) == 0 {
		return nil
	}
	return r.heap[0]
}

// rankHeap implements [heap.Interface].
type rankHeap[K any, V ordered[V]] []*ranked[K, V]

func (h rankHeap[K, V]) Len() int { return len(h) }

func (h rankHeap[K, V]) Less(i, j int) bool { return h[i].value.before(h[j].value) }

func (h rankHeap[K, V]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *rankHeap[K, V]) Push(x any) {
	e := x.(*ranked[K, V])
	e.index = len(*h)
	*h = append(*h, e)
}

func (h *rankHeap[K, V]) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return e
}
