package serve

import (
	"math"
	"sync"
	"time"
)

// A lifetime is how long a cache may keep a value.
type lifetime time.Duration

const (
	never   lifetime = 0
	briefly          = lifetime(time.Second) // for what comes from the workspace, where the user may change it
	forever lifetime = math.MaxInt64
)

// A cache keeps a few values that are slow to make. The zero cache is empty.
type cache[Key comparable, Value any] struct {
	mu      sync.Mutex
	entries map[Key]entry[Value]
}

type entry[Value any] struct {
	value Value
	made  time.Time
	life  lifetime
}

// get returns the value of a key, and calls build if there is none. It keeps no error.
func (c *cache[Key, Value]) get(key Key, build func() (Value, lifetime, error)) (Value, error) {
	const most = 16
	c.mu.Lock()
	e, found := c.entries[key]
	c.mu.Unlock()
	if found && lifetime(time.Since(e.made)) < e.life {
		return e.value, nil
	}
	value, life, err := build()
	if err != nil || life == never {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= most {
		c.entries = map[Key]entry[Value]{}
	}
	c.entries[key] = entry[Value]{value, time.Now(), life}
	return value, nil
}

func (c *cache[Key, Value]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = nil
}
