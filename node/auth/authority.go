package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"net"
	"time"

	"filippo.io/keygen"

	"shoal/catalog/store"
)

// An Authority issues the TLS certificates of a mesh's peers.
type Authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

// NewAuthority derives an authority from a key. Every peer that has the key gets the same one, byte for byte.
// It uses P-256 because the TLS of the C++ and Java clients lacks Ed25519.
func NewAuthority(from store.Key) (*Authority, error) {
	seed, err := hkdf.Key(sha256.New, from.Secret, nil, "shoal tls authority", sha256.Size)
	if err != nil {
		return nil, err
	}
	key, err := keygen.ECDSA(elliptic.P256(), seed)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Shoal mesh " + from.ID},
		NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2120, 1, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key) // no randomness: RFC 6979
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &Authority{key, certificate}, err
}

// PEM returns the certificate that clients must trust.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// Issue returns a new key and a server's certificate for some host names and addresses.
func (a *Authority) Issue(hosts ...string) (*tls.Certificate, error) {
	const life = 825 * 24 * time.Hour // the most that macOS accepts
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	since := time.Now().Add(-24 * time.Hour) // for clients whose clocks are behind
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Shoal peer"}, NotBefore: since, NotAfter: since.Add(life),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
