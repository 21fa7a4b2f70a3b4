package awsfront

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// maxModifications is how often a volume may be modified in 24 hours, which is longer than a sandbox lives.
const maxModifications = 4

// diskLimits are those of EbsBlockDevice in EC2's API reference. Sizes are in GiB.
var diskLimits = map[string]struct {
	minSize, maxSize, minIOPS, maxIOPS, iopsPerGiB int32
	needsIOPS, cannotBoot                          bool
}{
	"standard": {minSize: 1, maxSize: 1024},
	"gp2":      {minSize: 1, maxSize: 16384},
	"gp3":      {minSize: 1, maxSize: 65536, minIOPS: 3000, maxIOPS: 80000, iopsPerGiB: 500},
	"io1":      {minSize: 4, maxSize: 16384, minIOPS: 100, maxIOPS: 64000, iopsPerGiB: 50, needsIOPS: true},
	"io2":      {minSize: 4, maxSize: 65536, minIOPS: 100, maxIOPS: 256000, iopsPerGiB: 1000, needsIOPS: true},
	"st1":      {minSize: 125, maxSize: 16384, cannotBoot: true},
	"sc1":      {minSize: 125, maxSize: 16384, cannotBoot: true},
}

// disk is a volume as asked for. What was left out is zero.
type disk struct {
	kind       string
	size, iops int32
	boots      bool
}

func diskIn(form url.Values, prefix, size string) disk {
	return disk{kind: form.Get(prefix + "VolumeType"), size: number(form, prefix+size), iops: number(form, prefix+"Iops")}
}

func (d disk) check() error {
	const combination = "InvalidParameterCombination"
	kind := cmp.Or(d.kind, "gp2")
	switch limits, known := diskLimits[kind]; {
	case !known:
		return refuse(invalidValue, "Value (%s) for parameter volumeType is invalid.", kind)
	case d.boots && limits.cannotBoot:
		return refuse(combination, "The volume type %s cannot be used for a boot volume.", kind)
	case d.size != 0 && d.size < limits.minSize:
		return refuse(invalidValue, "Volume of %dGiB is too small; minimum is %dGiB.", d.size, limits.minSize)
	case d.size > limits.maxSize:
		return refuse(invalidValue, "Volume of %dGiB is too large; maximum is %dGiB.", d.size, limits.maxSize)
	case d.iops == 0 && limits.needsIOPS:
		return refuse(combination, "The parameter iops must be specified for %s volumes.", kind)
	case d.iops == 0:
	case limits.maxIOPS == 0:
		return refuse(combination, "The parameter iops is not supported for %s volumes.", kind)
	case d.iops < limits.minIOPS:
		return refuse(invalidValue, "Volume iops of %d is too low; minimum is %d.", d.iops, limits.minIOPS)
	case d.iops > limits.maxIOPS:
		return refuse(invalidValue, "Volume iops of %d is too high; maximum is %d.", d.iops, limits.maxIOPS)
	case d.size != 0 && d.iops > max(limits.minIOPS, d.size*limits.iopsPerGiB):
		return refuse(invalidValue, "Iops to volume size ratio of %f is too high; maximum is %d",
			float64(d.iops)/float64(d.size), limits.iopsPerGiB)
	}
	return nil
}

func (f *Front) modifyVolume(c call) *httptest.ResponseRecorder {
	id := c.form.Get("VolumeId")
	if err := f.checkVolumeChange(c, id); err != nil {
		return failure(err)
	}
	reply := f.forward(c.Request)
	if reply.Code == http.StatusOK {
		f.modified[id]++
	}
	return reply
}

func (f *Front) checkVolumeChange(c call, id string) error {
	reply, err := f.compute.DescribeVolumes(c.Context(), &ec2.DescribeVolumesInput{VolumeIds: []string{id}}, c.here)
	if err != nil || len(reply.Volumes) == 0 {
		return err
	}
	volume, wanted := reply.Volumes[0], diskIn(c.form, "", "Size")
	wanted.kind, wanted.size = cmp.Or(wanted.kind,
		string(volume.VolumeType)), cmp.Or(wanted.size, aws.ToInt32(volume.Size))
	if wanted.kind == string(volume.VolumeType) && diskLimits[wanted.kind].needsIOPS {
		wanted.iops = cmp.Or(wanted.iops, aws.ToInt32(volume.Iops))
	}
	for _, attachment := range volume.Attachments {
		device := aws.ToString(attachment.Device)
		wanted.boots = device == "/dev/xvda" || device == "/dev/sda1"
	}
	switch {
	case wanted.size < aws.ToInt32(volume.Size):
		return refuse(invalidValue, "New size cannot be smaller than existing size")
	case f.modified[id] >= maxModifications:
		return refuse("VolumeModificationRateExceeded", "You've reached the maximum modification rate per volume limit.")
	}
	return wanted.check()
}
