package block

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// Scoring says how attention scores a query against a key. Inference and tuning share the methods of this file.
type Scoring struct {
	Heads    int     // each has its own Width/Heads columns
	Reach    int     // a query sees only the keys that are at most this far away; 0 means all
	Theta    float64 // the base of rotary positions (Su et al. 2021); 0 means none
	Relative Relative
}

// Relative describes DeBERTa's disentangled attention (He et al. 2021). Each distance from a query to a key has an
// embedding, which is projected to a query and a key of its own. Their products with the subwords' add to the score.
type Relative struct {
	Span     int // there are 2·Span embeddings; 0 means no relative positions
	Furthest int // if positive, distances from Span/2 to this share the embeddings on a logarithmic scale

	ContentToPosition bool // add the subword's query times the distance's key
	PositionToContent bool // add the distance's query times the subword's key
}

// Uses reports whether the scores need the positions' queries, which are part 0 of their projection, or their keys, which are part 1.
func (r Relative) Uses(part int) bool {
	return [...]bool{r.PositionToContent, r.ContentToPosition}[part]
}

// Factor returns what the scores are multiplied by, for heads of a size.
func (s Scoring) Factor(size int) float32 {
	terms := 1
	for part := range 2 {
		if s.Relative.Uses(part) {
			terms++
		}
	}
	return float32(1 / math.Sqrt(float64(terms*size)))
}

// Keys returns the range of the keys that the queries [from, to) of a sequence see.
func (s Scoring) Keys(from, to, length int) (first, end int) {
	if s.Reach == 0 {
		return 0, length
	}
	return max(0, from-s.Reach), min(length, to+s.Reach)
}

// Mask sets to -Inf the scores that are out of reach of a position. The first score is for position 0.
func (s Scoring) Mask(scores []float32, position int) {
	if s.Reach == 0 {
		return
	}
	for _, hidden := range [...][]float32{
		scores[:min(max(0, position-s.Reach), len(scores))], scores[min(max(0, position+s.Reach+1), len(scores)):],
	} {
		for j := range hidden {
			hidden[j] = float32(math.Inf(-1))
		}
	}
}

// Positions has what attention needs to know about the positions in a sequence. The zero value is ready for Extend.
type Positions struct {
	length     int
	embeddings []int       // by the query's position minus the key's, plus length-1
	turns      simd.Matrix // [position][a head's size]: the cosines, and then the sines
}

// Extend makes p cover sequences of a length. The scoring and the heads' size must be the same in each call.
func (p *Positions) Extend(s Scoring, size, length int) {
	if length <= p.length {
		return
	}
	p.length = max(length, 2*p.length)
	p.embeddings = p.embeddings[:0]
	for distance := 1 - p.length; distance < p.length && s.Relative.Span > 0; distance++ {
		p.embeddings = append(p.embeddings, s.Relative.embedding(distance))
	}
	if s.Theta == 0 {
		return
	}
	p.turns.Resize(p.length, size)
	for j := range size / 2 { // the angles are rounded as in transformers, which matters at distant positions
		frequency := 1 / float32(math.Pow(s.Theta, float64(float32(2*j)/float32(size))))
		for position := range p.length {
			sin, cos := math.Sincos(float64(float32(position) * frequency))
			p.turns.Row(position)[j], p.turns.Row(position)[size/2+j] = float32(cos), float32(sin)
		}
	}
}

// embedding rounds to float32 wherever transformers does, so that a distance at the edge of a bucket falls on the same side.
func (r Relative) embedding(distance int) int {
	if middle, size := r.Span/2, max(distance, -distance); r.Furthest > 0 && size > middle {
		log := func(n int) float32 { return float32(math.Log(float64(float32(n) / float32(middle)))) }
		bucket := middle + int(math.Ceil(float64(log(size)/log(r.Furthest-1)*float32(middle-1))))
		distance = distance / size * bucket
	}
	return min(max(0, r.Span+distance), 2*r.Span-1)
}

// Embedding returns the index of the embedding for a query and a key. It never falls as their distance grows.
func (p *Positions) Embedding(query, key int) int { return p.embeddings[query-key+p.length-1] }

// Rotate turns each head's vector in x by the angles of a position. A direction of -1 turns it back, as a gradient needs.
func (p *Positions) Rotate(x []float32, position int, direction float32) {
	half := p.turns.Cols / 2
	cosines, sines := p.turns.Row(position)[:half], p.turns.Row(position)[half:][:half]
	for ; len(x) > 0; x = x[2*half:] {
		left, right := x[:half], x[half:][:half]
		for j, cos := range cosines {
			sin := direction * sines[j]
			left[j], right[j] = left[j]*cos-right[j]*sin, right[j]*cos+left[j]*sin
		}
	}
}
